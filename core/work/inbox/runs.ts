/** Each request has a run, with one worker that only reads. It holds the logs, the cost and the questions. */
import fs from "node:fs";
import type { ItemRecord } from "../../../schema/generated/inbox-ledger.js";
import type { Need } from "../../../schema/generated/run.js";
import { ifPossible } from "../../base/files.js";
import { slugOf } from "../../base/words.js";
import { normalizeHandle } from "../../contracts/policy/agents.js";
import { readAgent } from "../../formats/manifest/agents.js";
import { parseItemId, teamAskedIn } from "../../sources/github/thread.js";
import { approvePlan } from "../approval/decisions.js";
import { reportProgress } from "../execution/run-context.js";
import { type ApprovedPlan, readApprovedPlan, resolveUnits } from "../plan/approved-plan.js";
import { freeRunId, hasRun, newRun, type Run, saveRun, withRunLock } from "../records/run-record.js";
import { markStopped } from "../records/status.js";
import type { Unit } from "../workspace/units.js";
import { PROJECT_REPO, PROJECT_REPO_ID } from "../workspace/workspace.js";
import { attemptWorktreesOf, removeAttemptWorktrees, runWorktreesFolderOf } from "../worktrees/attempt-worktrees.js";
import type { InboxContext, ItemWithThread } from "./inbox-context.js";
import { setItemState } from "./item-state.js";
import { inboxSpecOf, requestsOf } from "./prompt.js";

/** The id of the worker, of its unit, and of the manifest's agent whose settings it takes. */
const WORKER = "inbox";

/** Derives the agent's contract from the default branch as it is now. Whoever asked counts as having approved it. */
export async function approveInboxRun(inbox: InboxContext, run: Run, found: ItemWithThread): Promise<ApprovedPlan> {
  const { writePolicy } = await inbox.base.workspace.contractInputsOf(PROJECT_REPO);
  const own = writePolicy.agents.find(({ id }) => id === WORKER) ?? { ...readAgent({}), id: WORKER, owners: [] };
  const teams = requestsOf(found).map(teamAskedIn);
  const asked = writePolicy.agents.filter(({ id }) => teams.includes(normalizeHandle(id)));
  const owners = [...new Set([own, ...asked].flatMap((one) => one.owners))];
  const agent = { ...own, owners, archetype: "researcher" as const };
  const unit: Unit = { id: WORKER, kind: "repository", repository: PROJECT_REPO_ID, agent, hints: [], dependsOn: [] };
  const workers = [{ id: WORKER, archetype: agent.archetype, units: [WORKER], dependsOn: [] }];
  const approved: ApprovedPlan = {
    version: 1,
    // Version 1 of `terms.json`, and the JSON of a run, give the title and the worker in the form of a plan.
    plan: { version: 1, title: `Answer ${found.thread.id}`, route: "task", complexity: "simple", workers, gates: [] },
    spec: inboxSpecOf(found),
    ...(await resolveUnits(inbox.base.workspace, [unit], inbox.session)),
    // The scripts are in the default branch's worktree, which is gone by the time that someone looks at the run.
    scripts: {},
  };
  approvePlan(run, approved, `@${found.item.request?.by}`);
  return approved;
}

export async function startInboxRun(inbox: InboxContext, found: ItemWithThread): Promise<string> {
  const { thread, item } = found;
  const { repo, issue_number: number } = parseItemId(thread.id);
  const id = freeRunId(inbox.storage, slugOf(`${WORKER} ${slugOf(repo, 30)} ${number}`, 64));
  const origin = item.request?.url;
  const run = newRun(inbox.storage, { id, kind: "run", title: thread.id, origin, item: thread.id });
  await approveInboxRun(inbox, run, found);
  saveRun(run);
  return id;
}

/** Reports whatever an agent left in them, and where it is kept. */
export async function removeRunWorktrees(inbox: InboxContext, run: Run): Promise<void> {
  const approved = readApprovedPlan(run);
  for (const { units, attempts } of run.record.workers) {
    for (const attempt of attempts) {
      const notes = approved && (await removeAttemptWorktrees(attemptWorktreesOf(run, approved, units, attempt)));
      for (const note of notes ?? []) reportProgress(inbox, `${run.record.item}: ${note}`);
    }
  }
  ifPossible(() => fs.rmdirSync(runWorktreesFolderOf(run)));
}

async function changeRun(inbox: InboxContext, id: string | undefined, change: (run: Run) => unknown): Promise<void> {
  if (inbox.dryRun || !id || !hasRun(inbox.storage, id)) return;
  await withRunLock(inbox.storage, id, async (run) => {
    await change(run);
    saveRun(run);
  });
}

/** Withdraws the run's questions and removes its worktrees. */
export function closeInboxRun(inbox: InboxContext, id: string | undefined, { cancelled = false } = {}): Promise<void> {
  return changeRun(inbox, id, async (run) => {
    run.record.needsHuman = [];
    markStopped(run, { cancelled });
    await removeRunWorktrees(inbox, run);
  });
}

type Escalation = Partial<Need> & Pick<Need, "reason"> & Pick<ItemRecord, "question" | "unsent">;

/** Gives an item to a person: with a `question`, for a yes or a no. */
export async function escalate(
  inbox: InboxContext,
  { thread, item }: ItemWithThread,
  { kind = "blocked", reason, details, question, unsent }: Escalation,
): Promise<void> {
  await changeRun(inbox, item.run, (run) => {
    const need = { id: question?.need ?? WORKER, kind: question ? "approval" : kind, worker: WORKER, reason, details };
    run.record.needsHuman = [need];
    markStopped(run);
  });
  setItemState(item, "human", { reason, question, unsent, outgoing: question && item.outgoing });
  reportProgress(inbox, `${thread.id}: needs a person: ${reason.split("\n")[0]}`);
}
