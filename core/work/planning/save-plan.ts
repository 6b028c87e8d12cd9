/** Gives a new plan its run: a fresh one, or the one whose plan it replaces. */
import fs from "node:fs";
import path from "node:path";
import type { RunRecord, Usage } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { withMutex } from "../../base/mutex.js";
import { freeName } from "../../base/words.js";
import { syncRecordWithPlan } from "../approval/decisions.js";
import { editedFiles, type PlanDraft, writeNewPlanDraft } from "../plan/plan-file.js";
import { newRun, openRun, type Run, runIds, saveRun, withRunLock } from "../records/run-record.js";
import type { RunStorage } from "../records/storage.js";

export interface ProposedPlan {
  readonly draft: PlanDraft;
  readonly id: string;
  /** Whether a person chose the id. Else it came from a file's name or a title, which other work may share. */
  readonly isChosen: boolean;
  readonly origin?: string;
  /** The planner's usage, the folder of its logs, and its runner. */
  readonly planning?: { readonly usage?: Usage; readonly logs: string; readonly runner?: string };
}

export interface SavedPlan {
  readonly run: Run;
  readonly replaced: boolean;
  /** Where the hand edits of the replaced plan are now. */
  readonly setAside: string[];
}

const hasStarted = ({ kind, status, repositories }: RunRecord): boolean =>
  kind === "task" || repositories.length > 0 || !["waiting", "approved", "denied", "cancelled"].includes(status);

function refuseStarted({ record }: Run): void {
  if (!hasStarted(record)) return;
  throw new ContextsError("usage", `the ${record.kind} \`${record.id}\` has started, so its plan is not replaced`, {
    hint: `give the spec another \`id:\`, or see \`contexts runs show ${record.id}\``,
  });
}

/** Ids that differ only in letter case are one folder and one branch on most disks, so they are one run on all. */
function chooseRunId(storage: RunStorage, { id, isChosen, origin }: ProposedPlan): { id: string; replaced: boolean } {
  const known = new Map(runIds(storage).map((other) => [other.toLowerCase(), other]));
  function isAnothers(candidate: string): boolean {
    const other = known.get(candidate.toLowerCase());
    if (other === undefined) return false;
    const { record } = openRun(storage, other);
    return origin === undefined || record.origin !== origin || hasStarted(record);
  }
  const free = isChosen ? id : freeName(id, isAnothers);
  return { id: known.get(free.toLowerCase()) ?? free, replaced: known.has(free.toLowerCase()) };
}

const backupOf = (file: string): string => freeName(`${file}.bak`, fs.existsSync);

export async function savePlan(storage: RunStorage, proposed: ProposedPlan, dryRun = false): Promise<SavedPlan> {
  const { draft, origin, planning } = proposed;
  function save(id: string, before?: Run): SavedPlan {
    if (before) refuseStarted(before);
    const run = newRun(storage, { id, kind: "run", title: draft.plan.title, origin });
    Object.assign(run.record, { planning: planning?.usage, runner: planning?.runner });
    syncRecordWithPlan(run.record, draft.plan, undefined);
    const moves = (before ? editedFiles(before) : []).map((from) => ({ from, to: backupOf(from) }));
    if (!dryRun) {
      for (const { from, to } of moves) fs.copyFileSync(from, to);
      writeNewPlanDraft(run, draft);
      if (planning) fs.cpSync(planning.logs, path.join(run.folder, "logs"), { recursive: true });
      saveRun(run);
    }
    return { run, replaced: before !== undefined, setAside: moves.map(({ to }) => to) };
  }
  function chooseAndSave(): SavedPlan | Promise<SavedPlan> {
    const { id, replaced } = chooseRunId(storage, proposed);
    if (!replaced) return save(id);
    const before = openRun(storage, id);
    refuseStarted(before);
    return dryRun ? save(id, before) : withRunLock(storage, id, (held) => save(id, held));
  }
  return dryRun
    ? chooseAndSave()
    : withMutex({ folder: path.join(storage.records, "naming"), what: "the runs" }, chooseAndSave);
}
