/** Reading git's index here spares `status` a git process (gitformat-index(5)). */
import fs from "node:fs";
import { readIfPresent, unlessGone } from "../../base/files.js";
import { chainTo, joinPath } from "../../base/paths.js";
import { type Checkout, gitFoldersOf, trackedFiles } from "./checkout.js";

/** Where an entry's object id starts, after its timestamps, mode and size. */
const ID = 40;
/** Assume-unchanged, the mark of further flags such as skip-worktree, and the merge stage. */
const ANY_FLAG = 0xf000;

/** Called with where an entry's path lies in the index. */
type Visit = (index: Buffer, start: number, length: number) => void;

/** False only if every entry is merged and has no flag. Only then has `visit` seen them all. */
function mayHaveFlags(index: Buffer, idBytes: number, visit?: Visit): boolean {
  if (index.length < 12 || index.readUInt32BE(4) !== 2) return true;
  let at = 12;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flags = at + ID + idBytes + 2 < index.length ? index.readUInt16BE(at + ID + idBytes) : ANY_FLAG;
    if (flags & ANY_FLAG || flags === 0xfff) return true;
    visit?.(index, at + ID + idBytes + 2, flags);
    at += (ID + idBytes + 2 + flags + 8) & ~7;
  }
  // A split index keeps most entries in another file.
  return index.toString("latin1", at, at + 4) === "link";
}

/** Whether the checkout's index is absent, or has only entries that are merged and have no flag. */
export function hasPlainIndex(checkout: Checkout, visit?: Visit): boolean {
  const { own, common } = gitFoldersOf(checkout);
  const index = unlessGone(() => fs.readFileSync(`${own}/index`));
  const idBytes = /objectformat\s*=\s*sha256/i.test(readIfPresent(`${common}/config`) ?? "") ? 32 : 20;
  return !index || !mayHaveFlags(index, idBytes, visit);
}

/** Those of these paths that git tracks, as a file or as a folder with a tracked file. */
export async function trackedAmong(checkout: Checkout, paths: readonly string[]): Promise<Set<string>> {
  const fromTop = paths.map((path) => Buffer.from(joinPath(checkout.prefix, path)));
  const [firstBytes, lengths] = [
    new Set(fromTop.map(([byte]) => byte)),
    [...new Set(fromTop.map(({ length }) => length))],
  ];
  const seen = new Set<string>();
  const isPlain = hasPlainIndex(checkout, (index, start, length) => {
    if (!firstBytes.has(index[start])) return;
    for (const end of lengths) {
      const isWhole = end === length || (end < length && index[start + end] === 0x2f);
      if (isWhole) seen.add(index.toString("utf8", start, start + end));
    }
  });
  if (isPlain) return new Set(paths.filter((path) => seen.has(joinPath(checkout.prefix, path))));
  const listed = new Set((await trackedFiles(checkout)).flatMap(chainTo));
  return new Set(paths.filter((path) => listed.has(path)));
}
