/** Parses what git prints about objects. */
import { LINK_MODE, SUBMODULE_MODE, type TreeFile } from "./backend.js";

type Entry = { tag?: string; mode?: string; id: string; extra?: string; path: string };
type Blob = { id: string; size: number; content: Buffer };

/** The tag that `ls-files -t` gives an entry whose file git does not look at. */
export const SKIP_WORKTREE = "S";

/** In `ls-tree -l`, the size of a blob that a fetch filtered out reads `BAD`. */
const ENTRY = /(?<=^|\0)(?:(\S) )?(\d{6}) (?:(?:blob|tree|commit) )?(\w+)(?: +(\S+))?\t([^\0]+)/g;

/** The entries of `ls-tree -z` or `ls-files -z --stage`. `extra` is the size in the one, and the stage in the other. */
export function parseEntries(listing: string): Entry[] {
  return Array.from(listing.matchAll(ENTRY), ([, tag, mode, id = "", extra, path = ""]) => ({
    tag,
    mode,
    id,
    extra,
    path,
  }));
}

/** The files in what `ls-tree -r -z` prints, less submodules. */
export function parseTreeFiles(listing: string): TreeFile[] {
  return parseEntries(listing).flatMap(({ mode, id, extra = "BAD", path }) => {
    const size = extra === "BAD" ? undefined : Number(extra);
    return mode === SUBMODULE_MODE ? [] : { path, id, isLink: mode === LINK_MODE, size };
  });
}

/** For `cat-file --batch` and `--batch-check`: a blob for each name that was asked for, or else `undefined`. */
export function parseBatch(output: Buffer, mode: "--batch" | "--batch-check"): (Blob | undefined)[] {
  const blobs: (Blob | undefined)[] = [];
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1 || output.length;
    const [, id = "", type, size] = /^([\da-f]+) (\w+) (\d+)\n$/.exec(output.toString("latin1", at, start)) ?? [];
    at = size === undefined || mode === "--batch-check" ? start : start + Number(size) + 1;
    blobs.push(type === "blob" ? { id, size: Number(size), content: output.subarray(start, at - 1) } : undefined);
  }
  return blobs;
}
