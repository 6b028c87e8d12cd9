import type { DoctorResult, Repair } from "../../schema/generated/output/doctor.js";
import { checkFolder } from "../doctor/folder.js";
import { checkInstructionLoading } from "../doctor/instruction-loading.js";
import { checkGit, checkLinks, checkStore } from "../doctor/machine.js";
import { checkDrift, checkLock, checkManifest } from "../doctor/manifest-and-lock.js";
import { checkPrivateSources } from "../doctor/private-sources.js";
import { checkWorkspace } from "../doctor/repositories.js";
import { type CheckOutcome, runCheck, skippedCheck } from "../doctor/run-check.js";
import { checkSetup } from "../doctor/setup.js";
import { checkSources, sourcesToCheck } from "../doctor/sources.js";
import { checkUserLevel } from "../doctor/user-level.js";
import { besideTeam, findPrivateProject } from "../install/disk/private-project.js";
import { findProject, type Project } from "../install/disk/project.js";
import type { ExecuteOptions } from "../install/pipeline/execute.js";
import { CODING_TOOLS } from "../tools/registry.js";
import { wiring } from "./setup.js";
import { statusIn } from "./status.js";

export interface DoctorOptions extends ExecuteOptions<Repair> {
  /** First undo the copies that stand in for links, and their marks in git's index. */
  readonly fix?: boolean;
}

/** Says what a folder is and what keeps context from reaching its agents. No broken part stops it. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const project = findProject(options);
  const ofManifest = await runCheck("manifest", () => checkManifest(project), "cannot be used");
  const manifest = ofManifest.outcome?.manifest;
  const ofLock = await runCheck("lock", () => checkLock(project, manifest), "cannot be used");
  const { lock, text: lockText } = ofLock.outcome ?? {};
  const fix = options.fix
    ? await (await import("../doctor/link-copies.js")).restoreLinks(project, lock, options)
    : undefined;
  // A repair leaves the rest to `install`, so until then the files are meant to differ from the lock.
  const installed = fix?.applied ? undefined : lock;

  async function drift(): Promise<CheckOutcome> {
    if (fix?.applied) return skippedCheck("not checked until `contexts install` has run");
    if (!lock) return skippedCheck("no lock to compare with");
    return ofManifest.outcome ? checkDrift(await statusIn(project, {})) : skippedCheck("needs a valid manifest");
  }
  async function setup(): Promise<CheckOutcome> {
    if (!lock || !ofManifest.outcome) return skippedCheck("needs a valid manifest and lock");
    const tools = await wiring(options);
    return checkSetup(
      project,
      tools.filter(({ tool }) => tool !== "git" || project.checkout),
    );
  }
  const requests = sourcesToCheck(manifest, lock);
  const found = findPrivateProject(project);
  const status = fix?.applied ? undefined : (scoped: Project) => statusIn(scoped, {});
  const [folder, machine, sources, ofDrift, ofSetup, agents, workspace, inbox, personal] = await Promise.all([
    runCheck("folder", () => checkFolder(project, manifest, Object.values(requests))),
    Promise.all([
      runCheck("git", () => checkGit(project)),
      runCheck("links", () => checkLinks(project, options.dryRun)),
      runCheck("store", () => checkStore(lockText), "cannot be used"),
    ]),
    Promise.all(checkSources(project, requests, options)),
    runCheck("drift", drift),
    runCheck("setup", setup),
    Promise.all(
      CODING_TOOLS.map((tool) => runCheck(tool.name, () => checkInstructionLoading(project, installed, tool))),
    ),
    ofManifest.outcome ? checkWorkspace(project, manifest) : [],
    manifest?.inbox
      ? runCheck("inbox", async () => (await import("../doctor/inbox.js")).checkInbox(project, manifest))
      : undefined,
    found
      ? checkPrivateSources(besideTeam(found, project, lock), { ...options, budget: manifest?.budget, status })
      : [],
  ]);
  const { check: user } = await runCheck("user level", () => checkUserLevel(project));
  return {
    root: project.root,
    kinds: folder.outcome?.kinds ?? [],
    checks: [folder, ...machine, ofManifest, ofLock, ...sources, ofDrift, ofSetup, ...agents]
      .map(({ check }) => check)
      .concat(personal, user.state === "skipped" ? [] : user, workspace, inbox?.check ?? []),
    agents: agents.flatMap(({ outcome }) => outcome?.wiring ?? []),
    fix,
  };
}
