/** The cache of a source is pinned by one digest: the hash of a `sha256sum`-style list of its files. */
import { sha256 } from "../../base/hash.js";
import { compareText } from "../../base/paths.js";
import type { Disk } from "./inspect.js";
import { CACHE } from "./layout.js";
import type { Output } from "./output.js";

export function formatSums(source: string, files: readonly Output[]): string {
  const sorted = files.toSorted((a, b) => compareText(a.path, b.path));
  return sorted.map((file) => `${file.sha256}  ${file.path.slice(`${CACHE}/${source}/`.length)}\n`).join("");
}

export function parseSums(source: string, sums: string): Output[] {
  const lines = sums.split("\n").slice(0, -1);
  return lines.map((line) => ({
    path: `${CACHE}/${source}/${line.slice(66)}`,
    kind: "file",
    role: "cached",
    sha256: line.slice(0, 64),
  }));
}

/** `undefined` for an empty cache. */
export function digestOf(source: string, files: readonly Output[]): string | undefined {
  return files.length > 0 ? sha256(formatSums(source, files)) : undefined;
}

/** What the cache of a source holds now. Names with a leading dot are never ours. */
export function findCached(disk: Disk, source: string, folder = `${CACHE}/${source}`): Output[] {
  const entries = disk.list(folder).filter((entry) => !entry.name.startsWith("."));
  return entries.flatMap((entry): Output[] => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return findCached(disk, source, path);
    const found = disk.at(path, "file");
    return [{ path, kind: "file", role: "cached", sha256: found.kind === "file" ? found.sha256 : "" }];
  });
}
