/** The two ways to write a repository on another machine: as a URL, and as scp does (git-clone(1), "GIT URLS"). */

const NETWORK_URL =
  /^(?:(?:https?|git|ssh|git\+ssh|ssh\+git):\/\/(?:[^/]*@)?([^/]+)|(?:[^/]*@)?([^/:]+):(?!\/\/))(.*)$/;

export interface Hosted {
  /** In lower case, with any port and without a user. */
  readonly host: string;
  /** Without a leading `/`. */
  readonly path: string;
}

export function splitUrl(url: string): Hosted | undefined {
  const [, authority, scpHost, path = ""] = NETWORK_URL.exec(url) ?? [];
  const host = authority ?? scpHost;
  return host === undefined ? undefined : { host: host.toLowerCase(), path: path.replace(/^\/+/, "") };
}
