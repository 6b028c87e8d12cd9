/** Where a project's runs live. Commands find the same folders from the checkout and from every worktree of a run. */
import fs from "node:fs";
import path from "node:path";
import envPaths from "env-paths";
import { isFolder, readIfPresent, statOf } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { upwardsFrom } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { findProject, type Project, WORKSPACE_FILE } from "../../install/disk/project.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";

export interface RunStorage {
  readonly project: Project;
  /** Holds the records, in git's own folder, where `git clean` does not reach. */
  readonly records: string;
  /** Holds the worktrees. It is outside the checkout, since agents load instructions from the folders above theirs. */
  readonly worktreesFolder: string;
  /** The run whose worktree holds the current folder. */
  readonly within?: string;
}

/** The file that tells a worktree its project and its run. */
type WorktreeMarker = { readonly root: string; readonly run: string };

const markerFileOf = (worktree: Checkout): string => path.join(gitFoldersOf(worktree).own, "contexts-run.json");

export function markWorktree(worktree: Checkout, { project }: RunStorage, run: string): void {
  fs.writeFileSync(markerFileOf(worktree), JSON.stringify({ root: project.root, run } satisfies WorktreeMarker));
}

function recordsOf({ root, checkout }: Project): string {
  if (!checkout) return path.join(root, ".contexts.runs");
  const shared = path.join(gitFoldersOf(checkout).common, "contexts");
  return checkout.prefix === "." ? shared : path.join(shared, "projects", encodeURIComponent(checkout.prefix));
}

/** Outside git and with no manifest of ours, only its list of repositories marks the top of a workspace. */
function withWorkspace(project: Project): Project {
  if (project.checkout) return project;
  const marks = [WORKSPACE_FILE, LOCK_NAME, ...MANIFEST_NAMES];
  const root = [...upwardsFrom(project.root)].find((folder) => marks.some((name) => statOf(path.join(folder, name))));
  return { ...project, root: root ?? project.root };
}

export function findRunStorage(session: Session): RunStorage {
  const here = withWorkspace(findProject(session));
  const text = here.checkout && readIfPresent(markerFileOf(here.checkout));
  const marker: WorktreeMarker | undefined = text ? JSON.parse(text) : undefined;
  const project = marker && isFolder(marker.root) ? findProject({ cwd: marker.root }) : here;
  const records = recordsOf(project);
  // Not in the store: that is safe to delete, and these may hold someone's only copy.
  const all = process.env.CONTEXTS_WORKTREES || path.join(envPaths("contexts", { suffix: "" }).data, "worktrees");
  const worktreesFolder = path.resolve(all, `${path.basename(project.root)}-${sha256(records).slice(0, 8)}`);
  return { project, records, worktreesFolder, within: marker?.run };
}
