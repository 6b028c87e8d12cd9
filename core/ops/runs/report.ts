import path from "node:path";
import type { RepositoryChanges } from "../../../schema/generated/output/runs.js";
import type { Need } from "../../../schema/generated/run.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { findRunStorage } from "../../work/records/storage.js";
import { runChangesOf } from "../../work/reports/changes.js";
import { redactReport } from "../../work/reports/redact.js";
import { currentApprovedPlan } from "../../work/reports/run-view.js";
import { PROJECT_REPO_ID } from "../../work/workspace/workspace.js";
import { type RunDetail, runsDetail } from "./detail.js";
import type { OneRunOptions } from "./options.js";

export interface RunReport {
  /** Holds no absolute path of this machine, and no secret that could be told. */
  readonly run: RunDetail;
  readonly changes: readonly RepositoryChanges[];
  /** The record's own, absolute. It is not part of what is passed around. */
  readonly folder: string;
}

/** A command's last lines are shown, and searched for secrets, as one text. */
function withWholeOutput(need: Need): Need {
  return need.kind === "gate" && need.gate && need.details?.length
    ? { ...need, details: [need.details.join("\n")] }
    : need;
}

/** What a run did, fit to be passed around. */
export async function runsReport(options: OneRunOptions): Promise<RunReport> {
  const storage = findRunStorage(options);
  const run = chooseRun(storage, options.id);
  const [detail, approvedPlan] = await Promise.all([runsDetail(options), currentApprovedPlan(run, options)]);
  const shown: RunDetail = { ...detail, needsHuman: detail.needsHuman.map(withWholeOutput) };
  const { root } = storage.project;
  const folders = new Map([
    ...approvedPlan.repositories.map(({ id, path: from }) => [path.resolve(root, from), id] as const),
    [root, PROJECT_REPO_ID],
    [storage.worktreesFolder, "…"],
  ]);
  return {
    ...(await redactReport({ run: shown, changes: await runChangesOf(run, approvedPlan) }, folders)),
    folder: run.folder,
  };
}
