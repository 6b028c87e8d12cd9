import { unescape as percentDecode } from "node:querystring";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";

export interface Remote {
  /** Safe to print and store. */
  readonly url: string;
  /** May hold credentials. */
  readonly fetchUrl: string;
  readonly session: Session;
}

export const isHttp = ({ url }: Remote): boolean => /^https?:\/\//i.test(url);

/** The credentials written into an HTTP(S) URL. A token often stands alone, with an empty password. */
export function credentialsOf(remote: Remote): { username: string; password: string } | undefined {
  if (!isHttp(remote) || remote.fetchUrl === remote.url) return undefined;
  const { username, password } = new URL(remote.fetchUrl);
  return username || password ? { username: percentDecode(username), password: percentDecode(password) } : undefined;
}

export interface RefListing {
  /** Commits by full ref name, `HEAD` included. Annotated tags are peeled. */
  readonly commits: Readonly<Record<string, string>>;
  /** The ref that `HEAD` points to. */
  readonly head?: string;
}

export interface TreeFile {
  /** From the root of the repository. */
  readonly path: string;
  readonly id: string;
  readonly isLink: boolean;
  /** Absent where the blob has not been fetched, or its size is costly to learn. */
  readonly size?: number;
}

/** By blob id. A blob that is too large to hold is represented by its size. */
export type Blobs = Map<string, Buffer | number>;

/** Which blobs to fetch along with a commit. A server or backend that cannot filter sends them all. */
export type BlobFilter = "none" | "small" | "all";

/**
 * What sources need of git. `dir` is a bare repository of ours, never a user's.
 * Methods that take a remote throw `unreachable` when it fails them. The others never use the network.
 */
export interface GitBackend {
  /** Here `dir` need not exist: it only keeps git from reading the settings of the working directory's repository. */
  listRefs(dir: string, remote: Remote): Promise<RefListing>;
  /** Leaves `dir` without the commit if the remote lacks it. */
  fetchCommit(dir: string, remote: Remote, commit: string, filter: BlobFilter): Promise<void>;
  /** Leaves `dir` without the blobs if they cannot be had one by one. */
  fetchBlobs(dir: string, remote: Remote, ids: readonly string[]): Promise<void>;
  /** Fetches the history of all branches and tags, to find the one commit that starts with `prefix`. */
  findCommit(dir: string, remote: Remote, prefix: string): Promise<string | undefined>;
  /** The files below `folder`, less submodules; `undefined` if the commit is absent or damaged. */
  listFiles(dir: string, commit: string, folder: string): Promise<TreeFile[] | undefined>;
  /** Blobs that are absent or damaged are left out. */
  readBlobs(dir: string, files: readonly TreeFile[], largest: number): Promise<Blobs>;
}

/** The digits of an id in a repository that uses SHA-256. Those of SHA-1 have 40. */
export const SHA256_LENGTH = 64;

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

/** A transfer that moves no byte for this long is given up. */
export function stallSeconds(): number {
  const written = process.env.CONTEXTS_STALL_SECONDS || "30";
  if (/^[1-9]\d{0,5}$/.test(written)) return Number(written);
  throw new ContextsError("usage", `\`CONTEXTS_STALL_SECONDS\` is \`${written}\``, {
    hint: "set it to a whole number of seconds, from 1 to 999999",
  });
}

/** Builds a listing from what a server advertises, where `<tag>^{}` follows an annotated tag and names its commit. */
export function toListing(advertised: readonly (readonly [ref: string, id: string])[], head?: string): RefListing {
  return { commits: Object.fromEntries(advertised.map(([ref, id]) => [ref.replace(/\^\{\}$/, ""), id])), head };
}

/** Reads what `ls-remote` and `show-ref` print. */
export function parseRefs(output: string): RefListing {
  const advertised = [...output.matchAll(/^([\da-f]+)[\t ](.+)$/gm)].map(([, id = "", ref = ""]) => [ref, id] as const);
  return toListing(advertised, /^ref: (.+)\tHEAD$/m.exec(output)?.[1]);
}
