/** The checks of one person's private sources beside the team's files. */
import type { Check } from "../../schema/generated/output/doctor.js";
import type { StatusResult } from "../../schema/generated/output/status.js";
import type { Session } from "../base/session.js";
import type { Lock } from "../formats/lock/lock.js";
import type { Project } from "../install/disk/project.js";
import { emptyProjectState } from "../install/disk/project-state.js";
import { budgetFindings, measureFolders, sizeOnDisk } from "../install/pipeline/chain-size.js";
import { marked, rethrowPrivate } from "../install/pipeline/scopes.js";
import { checkDrift, checkLock, checkManifest } from "./manifest-and-lock.js";
import { type CheckOutcome, runCheck, skippedCheck } from "./run-check.js";
import { checkSources, sourcesToCheck } from "./sources.js";

interface PrivateCheckOptions extends Session {
  /** The team's, in bytes. */
  readonly budget: number | undefined;
  /** Absent while the files are meant to differ from the lock. */
  readonly status?: (project: Project) => Promise<StatusResult>;
}

/** Only here does private text count against the team's budget, since `status` must agree with the team's CI. */
async function checkSize(personal: Project, lock: Lock, budget: number | undefined): Promise<CheckOutcome> {
  const sizes = new Map([...lock.targets.keys()].map((target) => [target, sizeOnDisk(personal, lock, target)]));
  const summary = `${[...sizes.values()].reduce((sum, size) => sum + size, 0).toLocaleString("en")} bytes of text`;
  if (budget === undefined) return { summary };
  const team = personal.team ?? emptyProjectState(personal).lock;
  const { sizeOf } = await measureFolders(personal, team);
  const folders = [...team.targets.keys(), ...sizes.keys()];
  const overAlready = new Set(budgetFindings(folders, sizeOf, budget, "warning").map(({ path }) => path));
  const over = budgetFindings(folders, (folder) => sizeOf(folder) + (sizes.get(folder) ?? 0), budget, "warning");
  return { summary, findings: over.filter(({ path }) => !overAlready.has(path)) };
}

export async function checkPrivateSources(personal: Project, options: PrivateCheckOptions): Promise<Check[]> {
  const { budget, status } = options;
  const ofManifest = await runCheck("manifest", () => checkManifest(personal), "cannot be used");
  const manifest = ofManifest.outcome?.manifest;
  const readLock = async (): Promise<ReturnType<typeof checkLock>> => checkLock(personal, manifest);
  const ofLock = await runCheck(
    "lock",
    () => readLock().catch((error) => rethrowPrivate(personal, error)),
    "cannot be used",
  );
  const lock = ofLock.outcome?.lock;
  const drift = async (): Promise<CheckOutcome> =>
    lock && manifest && status ? checkDrift(await status(personal)) : skippedCheck("not checked");
  const others = await Promise.all([
    ...checkSources(personal, sourcesToCheck(manifest, lock), options),
    runCheck("drift", drift),
    ...(lock?.targets.size ? [runCheck("size", () => checkSize(personal, lock, budget))] : []),
  ]);
  return [ofManifest, ofLock, ...others].map(({ check }) => marked({ ...check, name: `${check.name} (private)` }));
}
