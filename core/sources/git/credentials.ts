import { unescape as percentDecode } from "node:querystring";
import type { Remote } from "./backend.js";

export interface Credentials {
  readonly username: string;
  readonly password: string;
}

export function isHttp({ url }: Remote): boolean {
  return /^https?:\/\//i.test(url);
}

/** The credentials written into an HTTP(S) URL. A token often stands alone, with an empty password. */
export function credentialsOf(remote: Remote): Credentials | undefined {
  if (!isHttp(remote) || remote.fetchUrl === remote.url) return undefined;
  const { username, password } = new URL(remote.fetchUrl);
  return username || password ? { username: percentDecode(username), password: percentDecode(password) } : undefined;
}
