import path from "node:path";
import type { RepositoryChanges } from "../../../schema/generated/output/runs.js";
import { currentApprovedPlan } from "../../work/approval/validity.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { runChangesOf } from "../../work/reports/changes.js";
import { redactReport } from "../../work/reports/redact.js";
import { PROJECT_REPO_ID } from "../../work/workspace/workspace.js";
import { type RunDetail, runsDetail } from "./detail.js";

export interface RunReport {
  /** Holds no absolute path of this machine, and no secret that can be detected. */
  readonly run: RunDetail;
  readonly changes: readonly RepositoryChanges[];
  /** The absolute folder of the record. It is not part of what is shared. */
  readonly folder: string;
}

/** What a run did, in a form that is safe to share. */
export async function runsReport(options: OneRunOptions): Promise<RunReport> {
  const run = chooseRun(options);
  const [detail, approved] = await Promise.all([runsDetail(options), currentApprovedPlan(run, options)]);
  // A command's last lines are shown, and searched for secrets, as one text.
  const needsHuman = detail.needsHuman.map((need) =>
    need.kind === "gate" && need.gate && need.details?.length ? { ...need, details: [need.details.join("\n")] } : need,
  );
  const { root } = run.storage.project;
  const folders = new Map([
    ...approved.repositories.map(({ id, path: from }) => [path.resolve(root, from), id] as const),
    [root, PROJECT_REPO_ID],
    [run.storage.worktreesFolder, "…"],
  ]);
  const report = { run: { ...detail, needsHuman }, changes: await runChangesOf(run, approved) };
  return { ...(await redactReport(report, folders)), folder: run.folder };
}
