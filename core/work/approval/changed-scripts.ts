/** Which changes would alter what a run's gates and `setup` start. Editing a script changes its command. */
import { posix } from "node:path";
import { changesBetween, type PathChange } from "../../contracts/check/changes.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { readBlobs } from "../../sources/git/objects.js";
import { type ApprovedPlan, type ApprovedRepo, repositoriesOf } from "../plan/approved-plan.js";
import { type FileTree, type FileTreeEntry, fileTreeOf } from "../script-tracing/file-tree.js";
import { traceCommands } from "../script-tracing/trace.js";

export interface CommitRange {
  readonly repository: ApprovedRepo;
  readonly checkout: Checkout;
  /** Commits or trees. */
  readonly from: string;
  readonly to: string;
}

async function textOf(checkout: Checkout, id: string | undefined): Promise<string> {
  const [blob] = await readBlobs(checkout, id ? [id] : []);
  return blob?.toString() ?? "";
}

async function filesBefore({ checkout, from }: CommitRange, root: string): Promise<FileTree> {
  const empty = await git(checkout, ["hash-object", "-t", "tree", "--stdin"], { input: "" }).line();
  const entries = (await changesBetween(checkout, empty, from)).map(
    ({ path, after, id, link }): [string, FileTreeEntry] => [
      posix.join(root, path),
      { link, isExecutable: after === "executable", read: () => textOf(checkout, id) },
    ],
  );
  return fileTreeOf(new Map(entries));
}

/** Returns such paths among `changes`. The commands are followed through the files as they were before. */
export async function changedCommandScripts(
  approved: ApprovedPlan,
  range: CommitRange,
  changes: readonly PathChange[],
): Promise<Set<string>> {
  const { repository, checkout } = range;
  // A gate's worktrees lie side by side. One for several repositories runs in the folder above them.
  const top = `/worktrees/${repository.name}`;
  const root = posix.join(top, checkout.prefix);
  const commands = approved.plan.gates.flatMap(({ command, units = [] }) => {
    const [only, other] = repositoriesOf(approved, units);
    const elsewhere = `/worktrees/${only && !other ? only.name : ""}`;
    return command ? { command, cwd: only?.id === repository.id && !other ? root : posix.resolve(elsewhere) } : [];
  });
  if (repository.setup) commands.push({ command: repository.setup, cwd: root });
  const changed = new Set<string>();
  if (commands.length === 0 || changes.length === 0) return changed;

  const before = await filesBefore(range, root);
  const { files, parts } = await traceCommands(before, commands, [root, top]);
  for (const { path, id, after } of changes) {
    const file = posix.join(root, path);
    const used = parts.get(file);
    if (files.has(file) || (used && after === "link")) changed.add(path);
    else if (used) {
      const [was = "", is] = await Promise.all([before.entries.get(file)?.read(), textOf(checkout, id)]);
      if (used.some((part) => part(was) !== part(is))) changed.add(path);
    }
  }
  return changed;
}
