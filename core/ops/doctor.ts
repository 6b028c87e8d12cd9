import type { DoctorResult, Repair } from "../../schema/generated/output/doctor.js";
import type { Finding } from "../../schema/generated/output.js";
import { joinPath } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { count, quoteAll } from "../base/words.js";
import { findProject, type Project } from "../disk/project.js";
import { examine, skipped, type Verdict } from "../doctor/check.js";
import { checkFolder } from "../doctor/folder.js";
import { checkGit, checkLinks, checkStore } from "../doctor/machine.js";
import { checkReach, sourcesToReach } from "../doctor/reach.js";
import { checkLock, checkManifest } from "../doctor/records.js";
import { checkSetup } from "../doctor/setup.js";
import { checkWiring } from "../doctor/wiring.js";
import { examineWorkspace } from "../doctor/workspace.js";
import type { Lock } from "../lock/lock.js";
import { policedOpener } from "../resolve/shelf.js";
import { CODING_TOOLS } from "../tools/registry.js";
import { wiring } from "./setup.js";
import { isClean, STATE_HINTS, status } from "./status.js";

export interface DoctorOptions extends Session {
  /** First undo the copies that stand in for links, and their marks in git's index. */
  readonly fix?: boolean;
  readonly dryRun?: boolean;
  /** Asked before `fix` changes anything. */
  readonly confirm?: (preview: Repair) => Promise<boolean>;
}

export function hasWork({ restored, usesLinks }: Repair): boolean {
  return restored.length > 0 || usesLinks;
}

async function undoStandIns(project: Project, lock: Lock | undefined, options: DoctorOptions): Promise<Repair> {
  const { planUndoing } = await import("../doctor/stand-ins.js");
  const { repair: preview } = await planUndoing(project, lock, options.dryRun);
  if (options.dryRun || !hasWork(preview) || (options.confirm && !(await options.confirm(preview)))) return preview;
  const { takeTurn } = await import("../disk/turn.js");
  return takeTurn(project, options, async (stillHeld) => {
    const { repair, carryOut } = await planUndoing(project, lock);
    await stillHeld();
    await carryOut();
    return { ...repair, applied: true };
  });
}

async function checkDrift({ cwd }: Project): Promise<Verdict> {
  const result = await status({ cwd });
  // Where the manifest has moved on, a finding says how, and `install` would not help.
  const isExplained = result.findings.some(({ code }) => code === "outdated");
  const states = Object.entries(STATE_HINTS).flatMap(([code, hint]): Finding[] => {
    const paths = result.entries.flatMap(({ state, target, linkName }) =>
      state === code ? joinPath(target, linkName) : [],
    );
    if (paths.length === 0 || (code === "outdated" && isExplained)) return [];
    return [
      {
        code,
        severity: "error",
        path: paths[0],
        message: `${quoteAll(paths, 3)} ${paths.length === 1 ? "is" : "are"} ${code}`,
        hint,
      },
    ];
  });
  const wrong = result.entries.filter(({ state }) => state !== "ok").length;
  const summary = isClean(result) ? "none" : count(wrong || result.findings.length, wrong ? "file" : "finding");
  return { summary, findings: [...states, ...result.findings] };
}

/** Says what a folder is and what keeps context from reaching its agents. No broken part stops it. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const project = findProject(options);
  const ofManifest = await examine("manifest", () => checkManifest(project), "cannot be used");
  const manifest = ofManifest.verdict?.manifest;
  const ofLock = await examine("lock", () => checkLock(project, manifest), "cannot be used");
  const { lock, text: lockText } = ofLock.verdict ?? {};
  const fix = options.fix ? await undoStandIns(project, lock, options) : undefined;
  // A repair leaves the rest to `install`, so until then the files are meant to differ from the lock.
  const installed = fix?.applied ? undefined : lock;

  function drift(): Verdict | Promise<Verdict> {
    if (fix?.applied) return skipped("not checked until `contexts install` has run");
    if (!lock) return skipped("no lock to compare with");
    return ofManifest.verdict ? checkDrift(project) : skipped("needs a valid manifest");
  }
  async function setup(): Promise<Verdict> {
    if (!lock || !ofManifest.verdict) return skipped("needs a valid manifest and lock");
    const tools = await wiring(options);
    return checkSetup(tools.filter(({ tool }) => tool !== "git" || project.checkout));
  }
  const requests = sourcesToReach(manifest, lock);
  const opener = policedOpener(project, options);
  const reaching = Object.entries(requests).map(([name, request]) =>
    examine(`source ${name}`, () => checkReach(opener, request, options), "cannot be fetched"),
  );
  const [folder, machine, sources, ofDrift, ofSetup, agents, workspace, inbox] = await Promise.all([
    examine("folder", () => checkFolder(project, manifest, Object.values(requests))),
    Promise.all([
      examine("git", () => checkGit(project)),
      examine("links", () => checkLinks(project, options.dryRun)),
      examine("store", () => checkStore(lockText), "cannot be used"),
    ]),
    Promise.all(reaching),
    examine("drift", drift),
    examine("setup", setup),
    Promise.all(CODING_TOOLS.map((tool) => examine(tool.name, () => checkWiring(project, installed, tool)))),
    ofManifest.verdict ? examineWorkspace(project, manifest) : [],
    manifest?.inbox
      ? examine("inbox", async () => (await import("../doctor/inbox.js")).checkInbox(project, manifest))
      : undefined,
  ]);
  return {
    root: project.root,
    kinds: folder.verdict?.kinds ?? [],
    checks: [folder, ...machine, ofManifest, ofLock, ...sources, ofDrift, ofSetup, ...agents]
      .map(({ check }) => check)
      .concat(workspace, inbox?.check ?? []),
    agents: agents.flatMap(({ verdict }) => verdict?.wiring ?? []),
    fix,
  };
}
