/** Which changes of a run need no second approval: those that are still exactly what the engine merged. */
import { relativePath } from "../../base/paths.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { strictGitLines } from "../../sources/git/strict.js";
import { cherryPick } from "../../sources/git/trees.js";
import type { CommitRange } from "../approval/changed-scripts.js";
import type { Run } from "../records/run-record.js";
import { commitsBeyond, type ForkPoint } from "./change-set.js";

/**
 * Applies the workers' commits to the start of the span, and compares the outcome with its end. So it does not matter
 * how the branch came to differ: by a person's commit, a merge strategy, a resolver or a rename on the base.
 */
export async function alreadyApproved({ record }: Run, fork: ForkPoint, span: CommitRange): Promise<Set<string>> {
  const { repository, checkout, from, to } = span;
  const judgedPaths = new Map(
    record.workers
      .flatMap(({ work }) => work.filter((one) => one.repository === repository.id))
      .flatMap(({ merged, changed }) => (merged ? [[merged, new Set(changed)] as const] : [])),
  );
  if (judgedPaths.size === 0) return new Set();
  const oldestFirst = ["rev-list", "--reverse", "--topo-order", "--ignore-missing"];
  const commits = await strictGitLines(checkout, [...oldestFirst, ...judgedPaths.keys(), ...commitsBeyond(fork), "--"]);

  const approved = new Set<string>();
  const unseen = new Set<string>();
  let expected = from;
  for (const commit of commits) {
    const judged = judgedPaths.get(commit);
    if (!judged) continue;
    const { tree, conflicts } = await cherryPick(checkout, expected, commit);
    for (const file of conflicts) unseen.add(relativePath(checkout.prefix, file));
    for (const { path } of await changesBetween(checkout, expected, tree)) {
      (judged.has(path) ? approved : unseen).add(path);
    }
    expected = tree;
  }
  for (const { path } of await changesBetween(checkout, expected, to)) unseen.add(path);
  return new Set([...approved].filter((path) => !unseen.has(path)));
}
