import path from "node:path";
import type { RepositoryChanges } from "../../../schema/generated/output/runs.js";
import type { Need } from "../../../schema/generated/run.js";
import { chooseRun } from "../../run/choice.js";
import { findHome } from "../../run/home.js";
import { changesOf } from "../../run/report/changes.js";
import { redact } from "../../run/report/redact.js";
import { ITSELF } from "../../run/site.js";
import { currentTerms } from "../../run/view.js";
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
  const home = findHome(options);
  const run = chooseRun(home, options.id);
  const [detail, terms] = await Promise.all([runsDetail(options), currentTerms(run, options)]);
  const shown: RunDetail = { ...detail, needsHuman: detail.needsHuman.map(withWholeOutput) };
  const { root } = home.project;
  const folders = new Map([
    ...terms.repositories.map(({ id, path: from }) => [path.resolve(root, from), id] as const),
    [root, ITSELF],
    [home.desks, "…"],
  ]);
  return { ...(await redact({ run: shown, changes: await changesOf(run, terms) }, folders)), folder: run.folder };
}
