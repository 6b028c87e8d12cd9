import type { ChangesResult } from "../../schema/generated/output/changes.js";
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError, EXIT_CODES } from "../base/error.js";
import { unlessGone } from "../base/files.js";
import type { Session } from "../base/session.js";
import { quoteAll } from "../base/words.js";
import type { Sift } from "../disk/compare.js";
import { isInPlace } from "../disk/found.js";
import { type IndexState, indexStateOf, isNotCheckedOut } from "../disk/index-state.js";
import { lacksEntries, readJournal } from "../disk/journal.js";
import { STAGE, TURN } from "../disk/layout.js";
import { findLinkSupport, knownLinkSupport } from "../disk/link-support.js";
import { findChangedLayers } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { hidesItsOwn, privatePaths, refuseUnhideable } from "../disk/privacy.js";
import { findProject } from "../disk/project.js";
import { type Caches, checkCaches, compareWithLock, type Survey, survey, wantedHere } from "../disk/survey.js";
import { hasManifest } from "../lock/lock.js";
import type { Recovery } from "../resolve/recover.js";
import { admitLock, admitLockedText } from "../trust/gate.js";
import type { Locked } from "../trust/refuse.js";
import { absentCacheFinding } from "./flow/findings.js";
import { type ChangeOptions, execute, NO_CHANGES, type Plan, toPlan } from "./flow/plan.js";

function driftedFindings({ disk, lock }: Survey, { sparse }: IndexState): Finding[] {
  return [...lock.targets.keys()]
    .filter((target) => disk.folder(target) === "absent" && !sparse.has(target))
    .map((path) => ({
      code: "drifted",
      severity: "warning",
      path,
      message: `the folder \`${path}\` is gone, so it gets no context`,
      hint: "`contexts sync` follows a rename, and otherwise drops it from the lock",
    }));
}

/** The common case, answered without taking the project's turn or touching a source. */
function asInstalled(surveyed: Survey): Pick<Locked, "wanted" | "caches"> | undefined {
  const { project, disk, lock, lockText } = surveyed;
  const wanted = wantedHere(surveyed, "links");
  const isDone =
    // Another run is at work, or was killed.
    [TURN, STAGE].every((folder) => disk.folder(folder) === "absent") &&
    // With copies in the place of links, git's index must be checked too.
    knownLinkSupport(disk) === "links" &&
    wanted.every((output) => isInPlace(disk, output)) &&
    readJournal(project, disk, lockText).length === 0 &&
    !lacksEntries(disk, lock, lockText) &&
    findChangedLayers(project.root, lock).size === 0 &&
    hidesItsOwn(project, lock);
  const caches = isDone ? checkCaches(surveyed).right : undefined;
  return caches && (!hasManifest(lock) || caches.size === lock.sources.size) ? { wanted, caches } : undefined;
}

/** Agents can start without a cache, so under `--offline` one that cannot be had is left `uncached`. */
async function recoverLacking(
  surveyed: Survey,
  session: Session,
  files: readonly Output[],
  { absent, wrong }: Caches,
): Promise<Recovery & { uncached: readonly string[] }> {
  const [{ recover }, { createShelf }] = await Promise.all([
    import("../resolve/recover.js"),
    import("../resolve/shelf.js"),
  ]);
  const shelf = createShelf(surveyed.project, session);
  try {
    return { ...(await recover(surveyed, shelf, { files, caches: [...absent, ...wrong] })), uncached: [] };
  } catch (error) {
    const isUnreachable = error instanceof ContextsError && error.exitCode === EXIT_CODES.unreachable;
    if (!isUnreachable || wrong.length > 0 || absent.length === 0) throw error;
    if (session.offline) return { ...(await recover(surveyed, shelf, { files, caches: [] })), uncached: absent };

    const offline = createShelf(surveyed.project, { ...session, offline: true });
    const theRest = await recover(surveyed, offline, { files, caches: [] }).catch(() => undefined);
    if (!theRest) throw error;
    const hint = `${error.hint};\nonly the cache is lacking, and \`contexts install --offline\` installs the rest`;
    throw new ContextsError(error.code, error.message, { hint, cause: error });
  }
}

export async function planInstall(surveyed: Survey, options: ChangeOptions, sift: Sift = (all) => all): Promise<Plan> {
  const { project, disk, lock, lockText } = surveyed;
  const index = await indexStateOf(project, disk);
  const changed = [...findChangedLayers(project.root, lock, (path) => isNotCheckedOut(index, disk, path)).keys()];
  if (changed.length > 0) {
    throw new ContextsError("lock-mismatch", `${quoteAll(changed)} changed after the lock was written`, {
      hint: "run `contexts sync`",
    });
  }
  const support = await findLinkSupport(project, disk, lock, options.dryRun);
  const wanted = wantedHere(surveyed, support, index);
  const files = wanted.filter(
    (output) => output.kind !== "link" && (index.unmerged.has(output.path) || !isInPlace(disk, output)),
  );
  const onDisk = checkCaches(surveyed);
  const recovery = await recoverLacking(surveyed, options, files, onDisk);
  const caches = new Map([...onDisk.right, ...recovery.caches]);
  await admitLockedText({ surveyed, wanted, caches, session: options }, recovery.contents);
  return toPlan({
    project,
    disk,
    command: "install",
    edits: options.force ? "set-aside" : "refuse",
    next: { lock, text: lockText, caches },
    replaced: [],
    differences: sift(await compareWithLock(surveyed, caches, support)),
    contents: recovery.contents,
    summary: { findings: [...driftedFindings(surveyed, index), ...recovery.uncached.map(absentCacheFinding)] },
  });
}

/** Makes the disk match the lock. It never writes the lock, and fetches only what the project and the store both lack. */
export async function install(options: ChangeOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  const first = survey(project);
  await admitLock(first, options);
  const index = await indexStateOf(project, first.disk);
  // Another run may have begun since, and delete a file as we read it.
  const installed = index.unmerged.size === 0 && unlessGone(() => asInstalled(first));
  if (!installed) {
    return execute(project, options, async () => {
      const surveyed = survey(project, first);
      if (surveyed.lock !== first.lock) await admitLock(surveyed, options);
      return planInstall(surveyed, options);
    });
  }
  await admitLockedText({ ...installed, surveyed: first, session: options });
  await refuseUnhideable(project, privatePaths(first.lock));
  return { ...NO_CHANGES, applied: !options.dryRun, findings: driftedFindings(first, index) };
}
