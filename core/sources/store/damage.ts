/**
 * Whether an entry of the store is whole. `git fsck` cannot tell: it takes the blobs that a fetch left out for lost,
 * and git may not be installed. So each file is compared with its own checksum (gitformat-pack(5)).
 */
import { createHash, hash } from "node:crypto";
import fs from "node:fs";
import { basename, join } from "node:path";
import { inflateSync } from "node:zlib";
import { errnoOf } from "../../base/error.js";
import { statOf, unlessGone } from "../../base/files.js";
import { withBackend } from "../git/with-backend.js";
import { listFolder, type StoredEntry } from "./entries.js";
import { hasValidChecksum } from "./index-cache.js";

const HASH_BYTES = { sha1: 20, sha256: 32 };

type Algorithm = keyof typeof HASH_BYTES;

/** How many entries are checked side by side. Each takes a git process. */
const CONCURRENCY = 8;

/** A pack and its index each end with the hash of all that comes before. */
async function endsWithItsHash(file: string, algorithm: Algorithm): Promise<boolean> {
  const end = (statOf(file)?.size ?? 0) - HASH_BYTES[algorithm];
  if (end <= 0) return false;
  const sum = createHash(algorithm);
  for await (const chunk of fs.createReadStream(file, { end: end - 1 })) sum.update(chunk as Buffer);
  return sum.digest().equals(Buffer.concat(await fs.createReadStream(file, { start: end }).toArray()));
}

/** Whether `check` runs without the error that bad content causes. A file that cannot be read is still an error. */
function decodes(check: () => boolean): boolean {
  try {
    return check();
  } catch (error) {
    if (errnoOf(error)) throw error;
    return false;
  }
}

async function commitFault({ absolute }: StoredEntry): Promise<string | undefined> {
  const commit = basename(absolute);
  const algorithm = commit.length === 40 ? "sha1" : "sha256";
  const objects = join(absolute, "objects");
  const packs = listFolder(join(objects, "pack")).flatMap((name) => /^(pack-\w+)\.(?:pack|idx)$/.exec(name)?.[1] ?? []);
  for (const name of new Set(packs.flatMap((pack) => [`${pack}.pack`, `${pack}.idx`]))) {
    if (!(await endsWithItsHash(join(objects, "pack", name), algorithm))) return "a pack is incomplete or altered";
  }
  for (const folder of listFolder(objects).filter((name) => /^[\da-f]{2}$/.test(name))) {
    const hasItsHash = (rest: string): boolean =>
      decodes(() => hash(algorithm, inflateSync(fs.readFileSync(join(objects, folder, rest)))) === folder + rest);
    const loose = listFolder(join(objects, folder)).filter((name) => /^[\da-f]+$/.test(name));
    if (!loose.every(hasItsHash)) return "an object is incomplete or altered";
  }
  const files = await withBackend((git) => git.listFiles(absolute, commit, "."));
  return files ? undefined : "git cannot read the commit";
}

function memoFault({ path, absolute }: StoredEntry): string | undefined {
  const content = unlessGone(() => fs.readFileSync(absolute));
  if (!content) return undefined;
  const isSound = path.startsWith("memo/indexes/")
    ? Object.values(HASH_BYTES).some((idBytes) => hasValidChecksum(content, idBytes))
    : decodes(() => JSON.parse(content.toString()) !== null);
  return isSound ? undefined : "it is incomplete or altered";
}

async function faultOf(entry: StoredEntry): Promise<string | undefined> {
  if (entry.kind !== "commit") return entry.kind === "memo" ? memoFault(entry) : undefined;
  // Another process may prune or repair the entry while it is read.
  const inode = statOf(entry.absolute)?.ino;
  const isSame = (): boolean => inode !== undefined && statOf(entry.absolute)?.ino === inode;
  try {
    const fault = await commitFault(entry);
    return isSame() ? fault : undefined;
  } catch (error) {
    if (isSame()) throw error;
    return undefined;
  }
}

/** What is wrong with each damaged entry. */
export async function findDamage(entries: readonly StoredEntry[]): Promise<Map<StoredEntry, string>> {
  const damage = new Map<StoredEntry, string>();
  for (let start = 0; start < entries.length; start += CONCURRENCY) {
    const batch = entries.slice(start, start + CONCURRENCY);
    const faults = await Promise.all(batch.map(faultOf));
    for (const [index, entry] of batch.entries()) if (faults[index]) damage.set(entry, faults[index]);
  }
  return damage;
}
