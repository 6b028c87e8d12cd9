/** Changes that a commit would record wrongly or not at all, so that merging the rest would mislead. */
import { relativePath } from "../../base/paths.js";
import { NEW_REPOSITORY } from "../../contracts/check/check-changes.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { danglingPointers } from "../../sources/git/submodules.js";
import type { BoundaryObjection } from "../approval/boundary-check.js";

interface Snapshot {
  readonly worktree?: Checkout;
  readonly tree: string;
  /** Git repositories that `tree` leaves out, from the top. */
  readonly nested: readonly string[];
  /** Submodules that hold work of their own, from the top. */
  readonly submodules?: readonly string[];
}

const DANGLING = "points to a commit that is neither pushed nor in your own checkout of that submodule";
const INSIDE = "is a submodule, and work inside it cannot be merged";

export async function findUnmergeable(
  origin: Checkout,
  from: string,
  { worktree, tree, nested, submodules = [] }: Snapshot,
): Promise<BoundaryObjection[]> {
  const dangling = await danglingPointers(origin, worktree, { from, to: tree });
  const objections = (folders: readonly string[], reason: string): BoundaryObjection[] =>
    folders.map((folder) => ({ path: relativePath(origin.prefix, folder), reason, owners: [] }));
  const edited = submodules.filter((folder) => !dangling.includes(folder));
  return [...objections(nested, NEW_REPOSITORY), ...objections(dangling, DANGLING), ...objections(edited, INSIDE)];
}
