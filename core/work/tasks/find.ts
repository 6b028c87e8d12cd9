/** Tasks among the runs, by the names that people give them. */
import type { RunRepository, WorkerRecord } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { compareText } from "../../base/paths.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { normalizeHandle } from "../../contracts/policy/agents.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { requireCheckout } from "../../sources/git/history.js";
import { type ApprovedPlan, readApprovedPlan } from "../plan/approved-plan.js";
import { openListedRun, openOwnRun } from "../records/choose-run.js";
import { type Run, runIds, withRunLock } from "../records/run-record.js";
import type { RunStorage } from "../records/storage.js";

/** A run with one worker in one repository. */
export interface Task {
  readonly run: Run;
  readonly entry: RunRepository;
  readonly worker: WorkerRecord;
  readonly agents: readonly string[];
  /** The same as one value for `--agent`. */
  readonly agent: string;
  /** The user's own checkout. */
  readonly origin: Checkout;
}

export function taskOf(run: Run): Task {
  const [entry, worker] = [run.record.repositories[0] as RunRepository, run.record.workers[0] as WorkerRecord];
  const origin = requireCheckout(run.storage.project.checkout, "a task");
  const agents = worker.units.map(normalizeHandle);
  return { run, entry, worker, agents, agent: agents.join(","), origin };
}

export const isTaskOpen = ({ run }: Task): boolean => run.record.status === "running";

function ifReadable(storage: RunStorage, id: string): Run[] {
  try {
    return [openListedRun(storage, id)];
  } catch (error) {
    // One damaged record must not stop every task. `contexts runs` names it.
    if (error instanceof ContextsError) return [];
    throw error;
  }
}

/** Oldest first. */
export function tasksOf(storage: RunStorage): Task[] {
  const runs = runIds(storage).flatMap((id) => ifReadable(storage, id));
  const tasks = runs.filter(({ record }) => record.kind === "task");
  return tasks.sort((a, b) => compareText(a.record.createdAt, b.record.createdAt)).map(taskOf);
}

function idOf(storage: RunStorage, typed: string | undefined): string {
  const tasks = tasksOf(storage);
  const ids = (some: readonly Task[]): string[] => some.map(({ run }) => run.record.id);
  const exact = typed ?? storage.within;
  if (exact !== undefined && runIds(storage).includes(exact)) {
    if (openOwnRun(storage, exact).record.kind === "task") return exact;
    throw new ContextsError("usage", `\`${exact}\` is a run, not a task`, {
      hint: `see \`contexts runs show ${exact}\``,
    });
  }
  const open = tasks.filter(isTaskOpen);
  const ofAgent = (some: readonly Task[]): Task[] =>
    some.filter(({ agent, agents }) => [agent, ...agents].includes(normalizeHandle(typed ?? "")));
  const prefixed = (some: readonly Task[]): Task[] => some.filter(({ run }) => run.record.id.startsWith(typed ?? ""));
  const withWorktree = typed === undefined ? [] : tasks.filter(({ entry }) => entry.worktree);
  const matches = [open, withWorktree].flatMap((some) => [ofAgent(some), prefixed(some)]);
  const found = ids(matches.find((some) => some.length > 0) ?? []);
  if (found.length === 1) return found[0] as string;
  if (found.length > 1) {
    throw new ContextsError("usage", `that could be any of ${quoteAll(found)}`, { hint: "name one of them" });
  }
  const otherwise =
    open.length > 0 ? `the open tasks are ${quoteAll(ids(open))}` : "start one with `contexts task start`";
  throw new ContextsError("unknown-run", `there is no open task${typed === undefined ? "" : ` \`${typed}\``}`, {
    hint: suggest(typed ?? "", ids(open)) ?? otherwise,
  });
}

/** `typed` is an id, the start of one, or an agent. Default: the task whose worktree this is, or the only open one. */
export function withTaskLock<T>(
  storage: RunStorage,
  typed: string | undefined,
  work: (task: Task) => Promise<T>,
): Promise<T> {
  return withRunLock(storage, idOf(storage, typed), (run) => work(taskOf(run)));
}

export function requireOpen(task: Task): void {
  if (isTaskOpen(task)) return;
  const { id, status } = task.run.record;
  throw new ContextsError("usage", `\`${id}\` has been ${status === "shipped" ? "merged" : "dropped"}`, {
    hint: "start a new task with `contexts task start`",
  });
}

export function approvedPlanOfTask({ run }: Task): ApprovedPlan {
  const approvedPlan = readApprovedPlan(run);
  if (approvedPlan) return approvedPlan;
  throw new ContextsError("invalid-record", `the terms of \`${run.record.id}\` are not those that it started with`, {
    hint: "begin it again with `contexts task restart`, which keeps the work under a ref",
  });
}
