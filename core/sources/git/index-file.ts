/** The timestamps in a git index of version 2 or 3 (gitformat-index(5)). `idBytes` is the length of an object id. */
import { hash } from "node:crypto";
import { statOf } from "../../base/files.js";

/** Offsets within an entry, which starts with its ctime. */
const [MODE, ID] = [24, 40];
const EXTENDED = 0x4000;
/** Assume-unchanged, the mark of further flags such as skip-worktree, and the merge stage. */
const ANY_FLAG = 0xf000;

/** Where each entry starts, and where its path lies. Nothing for another version. */
function* entriesOf(index: Buffer, idBytes: number): Generator<{ at: number; name: number; end: number }> {
  if (index.length < 12 || index.readUInt32BE(4) > 3) return;
  for (let at = 12, left = index.readUInt32BE(8); left > 0 && at + ID + idBytes + 2 < index.length; left--) {
    const name = at + ID + idBytes + (index.readUInt16BE(at + ID + idBytes) & EXTENDED ? 4 : 2);
    const end = index.indexOf(0, name);
    if (end < 0) return;
    yield { at, name, end };
    at += (end - at + 8) & ~7;
  }
}

/** False only if every entry is merged and has no flag. That spares most runs a call of git. */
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

const checksumOf = (index: Buffer, idBytes: number): Buffer =>
  hash(idBytes === 20 ? "sha1" : "sha256", index.subarray(0, -idBytes), "buffer");

/** Writes the hash of all that comes before over the last `idBytes`. */
export function writeChecksum(index: Buffer, idBytes: number): Buffer {
  checksumOf(index, idBytes).copy(index, index.length - idBytes);
  return index;
}

export function hasValidChecksum(index: Buffer, idBytes: number): boolean {
  return checksumOf(index, idBytes).equals(index.subarray(-idBytes));
}

/** Makes git hash again each file that was last changed in the second `since` or later. */
export function invalidateRecent(index: Buffer, idBytes: number, since: number): Buffer {
  for (const { at } of entriesOf(index, idBytes)) if (index.readUInt32BE(at) >= since) index.fill(0, at, at + 8);
  return writeChecksum(index, idBytes);
}

/**
 * Takes over the timestamps of the files that `other` has hashed to the same blob, and whose ctime is still the one
 * it saw, to a fraction of a second that git itself does not compare. None of its flags come along.
 */
export function copyTimestamps(index: Buffer, idBytes: number, other: Buffer, top: string): Buffer {
  const places = new Map<string, number>();
  for (const { at, name, end } of entriesOf(other, idBytes)) places.set(other.toString("utf8", name, end), at);
  for (const { at, name, end } of entriesOf(index, idBytes)) {
    const path = index.toString("utf8", name, end);
    const from = places.get(path);
    if (from === undefined || other.readUInt32BE(from + MODE) !== index.readUInt32BE(at + MODE)) continue;
    const nanoseconds = other.readUInt32BE(from + 4);
    if (nanoseconds === 0 || other.compare(index, at + ID, at + ID + idBytes, from + ID, from + ID + idBytes) !== 0) {
      continue;
    }
    const seen = other.readUInt32BE(from) * 1e3 + nanoseconds / 1e6;
    if (Math.abs(seen - (statOf(`${top}/${path}`)?.ctimeMs ?? 0)) < 0.001) other.copy(index, at, from, from + ID);
  }
  return writeChecksum(index, idBytes);
}
