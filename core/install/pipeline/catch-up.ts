/** Brings a checkout's private install in line with what other worktrees, and the team's commits, have done. */
import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { readIfPresent, statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { readExcluded, writeExcluded } from "../../sources/git/exclude.js";
import { trackedAmong } from "../../sources/git/index-file.js";
import { PRIVATE_JOURNAL } from "../disk/layout.js";
import { findOvertaken, overtakenError } from "../disk/overtaken.js";
import { privatePaths } from "../disk/privacy.js";
import { findPrivateProject, privateProjectOf } from "../disk/private-project.js";
import { sharedPath, sharesRecords } from "../disk/private-records.js";
import { type Project, readLockText } from "../disk/project.js";
import { tryParseLock } from "../disk/read-lockfile.js";
import { exchangeRecords, forgetBase, isWhollyPrivate } from "../disk/shared-records.js";
import { secureOwnText } from "./secure-own-text.js";

export interface CatchUpOptions extends Session {
  readonly dryRun?: boolean;
  /** What to do where the team has come to track a path of a wholly private install. Default: refuse. */
  readonly ifOvertaken?: "refuse" | "convert" | "ignore";
}

export interface CaughtUp extends Partial<Pick<ChangesResult, "changes" | "backups" | "findings">> {
  /** The project to go on with, if it is another. */
  readonly project?: Project;
}

/** Whether the checkout has no manifest or lock of the user's, as when it is new or `git clean` has been through it. */
async function lacksRecords(project: Project, checkout: Checkout): Promise<boolean> {
  if (readLockText(project) !== undefined) return false;
  const manifests = MANIFEST_NAMES.filter((name) => statOf(`${project.root}/${name}`));
  return (await trackedAmong(checkout, manifests)).size === manifests.length;
}

async function makeWayForTeam(project: Project, checkout: Checkout, { cwd }: CatchUpOptions): Promise<CaughtUp> {
  const { uninstallWhollyPrivate } = await import("./uninstall-wholly-private.js");
  const result = await uninstallWhollyPrivate(project, checkout, { cwd });
  // Until `sync` has written their new lock, only a team's lock tells that the private sources lie beside something.
  return readLockText(project) === undefined ? { ...result, project: privateProjectOf(project, checkout) } : result;
}

/** Another worktree has removed the last private source, and only the journal knows what is left here. */
async function removeLeftovers(project: Project, checkout: Checkout, { cwd }: CatchUpOptions): Promise<CaughtUp> {
  const { resetPrivate } = await import("./private-install.js");
  return resetPrivate(privateProjectOf(project, checkout), { cwd, force: true });
}

export async function catchUp(project: Project, checkout: Checkout, options: CatchUpOptions): Promise<CaughtUp> {
  const { dryRun, ifOvertaken = "refuse" } = options;
  const sharedText = readIfPresent(sharedPath(checkout, LOCK_NAME));
  const isNew =
    !dryRun && ifOvertaken !== "ignore" && isWhollyPrivate(sharedText) && (await lacksRecords(project, checkout));
  if (isNew) {
    await writeExcluded(checkout, [...readExcluded(checkout), ...privatePaths(tryParseLock(project, sharedText))]);
  }

  const overtaken = await findOvertaken(checkout);
  const isConverted = sharesRecords(checkout) && sharedText !== undefined && !isWhollyPrivate(sharedText);
  // The team's own commands must go on working, so their lock ends a wholly private install without being asked.
  const mustEnd = isConverted || overtaken.includes(LOCK_NAME) || (overtaken.length > 0 && ifOvertaken === "convert");
  if (mustEnd && !dryRun) return makeWayForTeam(project, checkout, options);
  if (overtaken.length > 0 && ifOvertaken !== "ignore") throw overtakenError(overtaken);
  if (overtaken.length > 0 || dryRun) return {};

  if (sharedText === undefined && statOf(`${project.root}/${PRIVATE_JOURNAL}`) && !findPrivateProject(project)) {
    return removeLeftovers(project, checkout, options);
  }
  if (isNew) {
    forgetBase(checkout);
    await exchangeRecords(checkout);
  }
  return { findings: await secureOwnText(project, checkout) };
}
