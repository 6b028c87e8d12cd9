/** The contents of changed files, before and after. */
import { joinPath } from "../../base/paths.js";
import { readBlobs, readBlobsById } from "../../sources/git/objects.js";
import type { BaseState } from "./base-state.js";
import type { PathChange } from "./changes.js";

/** `undefined` unless the change leaves a regular file. */
export type ContentReader = (change: PathChange) => Buffer | undefined;

const leavesFile = ({ after }: PathChange): boolean => after === "file" || after === "executable";

export async function createContentReader(
  { checkout, disk }: BaseState,
  changes: readonly PathChange[],
): Promise<ContentReader> {
  const blobs = await readBlobsById(
    checkout,
    changes.filter(leavesFile).flatMap(({ id }) => (id ? { id } : [])),
  );
  return (change) => {
    const { path, id, stage } = change;
    if (!leavesFile(change)) return undefined;
    if (stage !== "working") return blobs.get(id ?? "") as Buffer | undefined;
    return disk.at(path).kind === "file" ? disk.read(path) : undefined;
  };
}

/** By path, what the base holds. A link gives its value. */
export async function readBase(
  { checkout, commit }: BaseState,
  paths: readonly string[],
): Promise<Map<string, Buffer>> {
  // Git reads one name a line, and no path of ours has a line feed.
  const named = paths.filter((path) => !path.includes("\n"));
  const blobs = await readBlobs(
    checkout,
    named.map((path) => `${commit}:${joinPath(checkout.prefix, path)}`),
  );
  return new Map(named.flatMap((path, index) => (blobs[index] ? [[path, blobs[index]] as const] : [])));
}
