import { ContextsError } from "../base/error.js";

/**
 * The files of a source at one moment, by their path from the source's root.
 * Content comes in batches, because one request for many blobs is far cheaper than many requests.
 */
export interface Snapshot {
  /** Names these very files, if a commit pins them. */
  readonly version?: string;
  /** Every file, sorted. Submodules, and paths that `pathFault` refuses, are left out. */
  readonly paths: readonly string[];
  has(path: string): boolean;
  /** Whether the file is a symlink. `read` follows one only to another file of the source. */
  isLink(path: string): boolean;
  /** The file or folder that a loaded path leads to, where a snapshot has symlinks. */
  leadsTo?(path: string): string | undefined;
  /** A name for the file's content that is known without loading it, where the source has such names. */
  idOf?(path: string): string | undefined;
  /** The size of each of these files, without holding any in memory, where `load` would hold them all. */
  sizesOf?(paths: readonly string[]): Promise<Map<string, number>>;
  /** Makes these files readable. Paths that the source lacks are skipped. */
  load(paths: Iterable<string>): Promise<void>;
  /** A loaded file. Throws `too-large` past `limit` (default: that of a context file), or `unsafe-path`. */
  read(path: string, limit?: number): Buffer;
  /** The same with the very line ends that it has, where `read` gives others. */
  readExact?(path: string, limit: number): Buffer;
  isExecutable?(path: string): boolean;
}

export function unsafeLink(path: string): ContextsError {
  return new ContextsError("unsafe-path", `\`${path}\` is a symlink that does not lead to a file of its source`, {
    hint: "replace it with the file itself",
  });
}

export function noSuchFile(path: string): ContextsError {
  return new ContextsError("invalid-source", `the source has no file \`${path}\``, {
    hint: "check its spelling and letter case, and that git does not ignore it",
  });
}
