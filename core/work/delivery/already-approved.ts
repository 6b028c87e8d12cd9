/** Which changes of a run need no second approval: those that are still exactly what the engine merged. */
import { relativePath } from "../../base/paths.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { git } from "../../sources/git/command.js";
import { cherryPick } from "../../sources/git/trees.js";
import type { CommitRange } from "../approval/changed-scripts.js";
import type { Run } from "../records/run-record.js";
import { commitsBeyond, type ForkPoint } from "./change-set.js";

/**
 * Applies the workers' commits to the start of the range, and compares the outcome with its end. So it does not matter
 * how the branch came to differ: by a person's commit, a merge strategy, a resolver or a rename on the base.
 */
export async function alreadyApproved({ record }: Run, fork: ForkPoint, range: CommitRange): Promise<Set<string>> {
  const { repository, checkout, from, to } = range;
  const checkedPaths = new Map(
    record.workers
      .flatMap(({ work }) => work.filter((one) => one.repository === repository.id))
      .flatMap(({ merged, changed }) => (merged ? [[merged, new Set(changed)] as const] : [])),
  );
  if (checkedPaths.size === 0) return new Set();
  const oldestFirst = ["rev-list", "--reverse", "--topo-order", "--ignore-missing"];
  const commits = await git(checkout, [...oldestFirst, ...checkedPaths.keys(), ...commitsBeyond(fork), "--"]).lines();

  const approved = new Set<string>();
  const unapproved = new Set<string>();
  let expected = from;
  for (const commit of commits) {
    const checked = checkedPaths.get(commit);
    if (!checked) continue;
    const { tree, conflicts } = await cherryPick(checkout, expected, commit);
    for (const file of conflicts) unapproved.add(relativePath(checkout.prefix, file));
    for (const { path } of await changesBetween(checkout, expected, tree)) {
      (checked.has(path) ? approved : unapproved).add(path);
    }
    expected = tree;
  }
  for (const { path } of await changesBetween(checkout, expected, to)) unapproved.add(path);
  return new Set([...approved].filter((path) => !unapproved.has(path)));
}
