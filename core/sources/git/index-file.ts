/** Where an entry's object id starts, after its timestamps, mode and size (gitformat-index(5)). */
const ID = 40;
/** Assume-unchanged, the mark of further flags such as skip-worktree, and the merge stage. */
const ANY_FLAG = 0xf000;

/** False only if every entry is merged and has no flag. Reading the index here spares `status` a git process. */
export function mayHaveFlags(index: Buffer, idBytes: number): boolean {
  if (index.length < 12 || index.readUInt32BE(4) !== 2) return true;
  let at = 12;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flags = at + ID + idBytes + 2 < index.length ? index.readUInt16BE(at + ID + idBytes) : ANY_FLAG;
    if (flags & ANY_FLAG || flags === 0xfff) return true;
    at += (ID + idBytes + 2 + flags + 8) & ~7;
  }
  // A split index keeps most entries in another file.
  return index.toString("latin1", at, at + 4) === "link";
}
