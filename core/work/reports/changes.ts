/** Who changed which files of a run, as git has it. */
import type { FileChange, RepositoryChanges, WorkerChanges } from "../../../schema/generated/output/runs.js";
import type { RunRepository } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { joinPath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { HISTORY_NAME } from "../../install/disk/project.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import type { Run } from "../records/run-record.js";
import { taskOf } from "../tasks/find.js";
import { parentCommitsOf, taskWorkOf, withoutTaskFile } from "../tasks/progress.js";
import { findRepo } from "../workspace/workspace.js";

async function filesBetween(checkout: Checkout, from: string, to: string): Promise<FileChange[]> {
  const listing = await git(checkout, ["diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to]).run();
  return Array.from(listing.toString().matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/gy), ([, added, deleted, path = ""]) =>
    added === "-" ? { path } : { path, added: Number(added), deleted: Number(deleted) },
  );
}

/** The record has only a worker's last attempt, while the branch has all of them, and people's commits too. */
async function onBranch(checkout: Checkout, { start, tip }: RunRepository): Promise<WorkerChanges[]> {
  const format = "--format=%H %(trailers:key=Contexts-Worker,valueonly,separator=%x20)";
  const flags = ["--reverse", "--first-parent", "--no-merges", "--no-show-signature", format];
  const log = await git(checkout, ["log", ...flags, tip, `^${start}`, "--"]).run();
  const byWorker = new Map<string | undefined, FileChange[]>();
  for (const line of log.toString().split("\n").slice(0, -1)) {
    const [commit = "", ...workers] = line.split(" ");
    append(byWorker, workers.at(-1) || undefined, ...(await filesBetween(checkout, `${commit}^`, commit)));
  }
  return Array.from(byWorker, ([worker, files]) => ({ worker, merged: true, files: addUp(files) }));
}

function addUp(files: readonly FileChange[]): FileChange[] {
  const byPath = new Map<string, FileChange>();
  for (const file of files) {
    const { added = 0, deleted = 0 } = byPath.get(file.path) ?? {};
    const lines = file.added !== undefined && { added: added + file.added, deleted: deleted + (file.deleted ?? 0) };
    byPath.set(file.path, { ...file, ...lines });
  }
  return [...byPath.values()];
}

async function ofTask(run: Run): Promise<WorkerChanges[]> {
  const task = taskOf(run);
  const { origin, entry, worker } = task;
  const merge = entry.shipped?.commit;
  if (merge) {
    const files = await filesBetween(origin, `${merge}^`, merge);
    const history = joinPath(origin.prefix, HISTORY_NAME);
    return [{ worker: worker.id, merged: true, files: files.filter(({ path }) => path !== history) }];
  }
  const work = await taskWorkOf(task);
  const [from = entry.start] = await git(origin, ["merge-base", entry.base, ...parentCommitsOf(work)]).lines();
  const files = await filesBetween(origin, from, await withoutTaskFile(task, work.tree, from));
  return [{ worker: worker.id, merged: false, files }];
}

/** The files that the record names, without line counts. */
function recorded({ record }: Run, repository: string): WorkerChanges[] {
  return record.workers.flatMap(({ id, status, work }) =>
    work
      .filter((one) => one.repository === repository && (one.merged || status !== "done"))
      .map(({ merged, changed = [] }) => ({ worker: id, merged: !!merged, files: changed.map((path) => ({ path })) })),
  );
}

async function workersOf(run: Run, approved: ApprovedPlan, entry: RunRepository): Promise<WorkerChanges[]> {
  const repository = approved.repositories.find(({ id }) => id === entry.id);
  const checkout = repository && findRepo(run.storage, repository)?.checkout;
  const named = recorded(run, entry.id);
  if (!checkout) return named;
  try {
    if (run.kind === "task") return await ofTask(run);
    return [...(await onBranch(checkout, entry)), ...named.filter(({ merged }) => !merged)];
  } catch (error) {
    // Git prunes the commits of a branch that was deleted.
    if (error instanceof ContextsError) return named;
    throw error;
  }
}

export function runChangesOf(run: Run, approved: ApprovedPlan): Promise<RepositoryChanges[]> {
  const changes = run.record.repositories.map(async (entry) => {
    const { id: repository, branch, base, shipped } = entry;
    const workers = (await workersOf(run, approved, entry)).filter(({ files }) => files.length > 0);
    return { repository, branch, base, shipped: shipped !== undefined, pullRequest: shipped?.pullRequest, workers };
  });
  return Promise.all(changes);
}
