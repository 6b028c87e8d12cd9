/** What a command must pass before it installs. Clean text costs a search of its bytes, and loads nothing more. */

import { extname } from "node:path";
import type { Finding } from "../../../schema/generated/output.js";
import { withLf } from "../../base/hash.js";
import { mayHideText } from "../../base/may-hide-text.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { foundAt, readFound } from "../disk/found.js";
import { type Disk, holdsText } from "../disk/inspect.js";
import type { Output } from "../disk/output.js";
import { readTrustSettings } from "../disk/project.js";
import type { ProjectState } from "../disk/project-state.js";
import type { PlacedResolution } from "../place/resolve-and-place.js";
import type { Contents } from "../render/source.js";
import { refuseUnapproved } from "./approvals.js";
import type { Locked, Resolved } from "./refuse-hidden.js";
import type { NamedFile } from "./source-files.js";

/** `bytesOf` may pass over a file that it knows to be clean, unless it is `needed` for its name. */
function findSuspects(
  files: readonly Output[],
  bytesOf: (file: Output, needed: boolean) => Buffer | undefined,
): NamedFile[] {
  const hasSuspectName = mayHideText(Buffer.from(files.map(({ path }) => path).join()));
  const seen = new Set<string>();
  return files.flatMap((file) => {
    // A copy is satisfied by either hash, and a forged lock may pair them as it likes.
    // An item's file may pass as binary under one extension, and not under another.
    const hashes = file.sha256 + (file.lfSha256 ?? "") + (file.item ? extname(file.path) : "");
    if (!hasSuspectName && (file.kind === "link" || seen.has(hashes))) return [];
    const bytes = bytesOf(file, hasSuspectName);
    const { path: name, item } = file;
    if (!bytes) return hasSuspectName ? { name, item, bytes: Buffer.alloc(0) } : [];
    seen.add(hashes);
    return hasSuspectName || mayHideText(bytes) ? { name, item, bytes } : [];
  });
}

function suspectOnDisk(disk: Disk, file: Output, needed: boolean): Buffer | undefined {
  const found = foundAt(disk, file);
  if (found.kind !== "file" || !(needed || found.isSuspect) || !holdsText(found, file)) return undefined;
  return found.sha256 === file.sha256 ? readFound(disk, file) : withLf(readFound(disk, file));
}

/** The project's own text around a block is checked like the block. */
async function checkOwnText(
  { project, disk }: Pick<ProjectState, "project" | "disk">,
  wanted: readonly Output[],
): Promise<void> {
  const paths = wanted.flatMap(({ kind, role, path }) => {
    const found = kind === "block" && role === "entry" ? disk.at(path) : undefined;
    return found?.kind === "file" && found.isSuspect ? path : [];
  });
  if (paths.length > 0) await (await import("./refuse-hidden.js")).refuseHiddenInOwnText(project, disk, paths);
}

export async function checkResolvedText(resolved: Resolved, wanted: readonly Output[]): Promise<void> {
  const { contents, lock } = resolved.resolution;
  // Of a held item, only these lines are written, and a person approves it by them.
  const shown = [...lock.items].flatMap(([item, { held, runs = [] }]) =>
    held ? { name: LOCK_NAME, item, bytes: Buffer.from(runs.join("\n")) } : [],
  );
  const suspects = [
    ...findSuspects(wanted, ({ sha256 }) => contents.get(sha256)),
    ...shown.filter(({ bytes }) => mayHideText(bytes)),
  ];
  if (suspects.length > 0) (await import("./refuse-hidden.js")).refuseHiddenInResolved(resolved, suspects);
}

/** Checks for hidden text and enforces the policy, for the commands that write the lock. Returns warnings. */
export async function checkResolved(
  { draft, resolution }: PlacedResolution,
  wanted: readonly Output[],
): Promise<Finding[]> {
  const { policy, allowHidden } = draft.manifest;
  await checkResolvedText({ resolution, allowHidden }, wanted);
  await checkOwnText(draft, wanted);
  return policy ? (await import("./policy.js")).enforceOnResolved(policy, draft, resolution.lock) : [];
}

/** The project's policy and approvals, for `install`, before it fetches anything. */
export async function checkLockPolicy(projectState: ProjectState, session: Session): Promise<void> {
  const { policy, allowRun } = await readTrustSettings(projectState.project);
  refuseUnapproved(projectState.lock, allowRun);
  if (policy) await (await import("./policy.js")).enforceOnLocked(policy, projectState, session);
}

/** Checks for hidden text, for `install`. Text that is already in place counts, since a pull request may have put it there. */
export async function checkLockedText(locked: Locked, contents?: Contents): Promise<void> {
  const { projectState, wanted, caches } = locked;
  const suspects = findSuspects(
    [...wanted, ...[...caches.values()].flat()],
    (file, needed) => suspectOnDisk(projectState.disk, file, needed) ?? contents?.get(file.sha256),
  );
  if (suspects.length > 0) await (await import("./refuse-hidden.js")).refuseHiddenInLocked(locked, suspects);
  await checkOwnText(projectState, wanted);
}
