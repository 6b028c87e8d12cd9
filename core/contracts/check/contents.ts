import { readBlobsById } from "../../sources/git/objects.js";
import { type BaseState, readPathsAt } from "./base-state.js";
import type { PathChange } from "./changes.js";

/** `undefined` unless the change leaves a regular file. */
export type ContentReader = (change: PathChange) => Buffer | undefined;

const leavesFile = ({ after }: PathChange): boolean => after === "file" || after === "executable";

export async function createContentReader(base: BaseState, changes: readonly PathChange[]): Promise<ContentReader> {
  const stored = changes.filter(leavesFile).flatMap(({ id }) => (id ? { id } : []));
  const blobs = await readBlobsById(base.checkout, stored);
  return (change) => {
    const { path, id, stage } = change;
    if (!leavesFile(change)) return undefined;
    if (stage !== "working") return blobs.get(id ?? "") as Buffer | undefined;
    return base.disk.at(path).kind === "file" ? base.disk.read(path) : undefined;
  };
}

export interface TextChange {
  readonly change: PathChange;
  /** Each is empty where there is no file. */
  readonly before: string;
  readonly after: string;
}

export async function readTextChanges(base: BaseState, changes: readonly PathChange[]): Promise<TextChange[]> {
  const paths = changes.map(({ path }) => path);
  const [read, blobs] = await Promise.all([
    createContentReader(base, changes),
    readPathsAt(base.checkout, base.commit, paths),
  ]);
  return changes.map((change) => ({
    change,
    before: String(blobs.get(change.path) ?? ""),
    after: String(read(change) ?? ""),
  }));
}
