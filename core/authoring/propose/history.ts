/** The texts that a tracked file had in recent commits. A merge, a rebase or a stash can bring any of them back. */
import { memoizeOn } from "../../base/memoize.js";
import { joinPath } from "../../base/paths.js";
import { LOCK_NAME, type Lock } from "../../formats/lock/lock.js";
import { contentIn } from "../../install/disk/found.js";
import type { Output } from "../../install/disk/output.js";
import type { Project } from "../../install/disk/project.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { tryParseLock } from "../../install/disk/read-lockfile.js";
import { outputsOf, textOutputOf } from "../../install/disk/wanted-outputs.js";
import { git } from "../../sources/git/command.js";
import { readBlobs } from "../../sources/git/objects.js";

export interface Committed {
  readonly lock: Lock;
  /** What the commit has in the file's place, which may hold an edit. */
  readonly text: string | undefined;
}

const TIPS = ["HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "ORIG_HEAD", "refs/stash"];
const MOST_COMMITS = 30;

const parsed = memoizeOn((project: Project, text: string) => tryParseLock(project, text));

/** The file or block that held a text under another lock, which may have had another layout. */
function placeIn(lock: Lock, file: Output): Output | undefined {
  if (file.target === undefined) return file;
  if (!lock.targets.has(file.target)) return undefined;
  const same = outputsOf(lock, "links").find(({ path }) => path === file.path);
  return same && same.kind !== "link" && same.text === undefined ? same : textOutputOf(lock, file.target);
}

/** The commits that changed the lock or the file, newest first. */
export async function committedVersions({ project, lock }: ProjectState, file: Output): Promise<Committed[]> {
  const { checkout } = project;
  if (!checkout) return [];
  const paths = [LOCK_NAME, (placeIn(lock, file) ?? file).path].map((path) => `:(literal)${path}`);
  const options = ["--ignore-missing", "--full-history", `--max-count=${MOST_COMMITS}`];
  const commits =
    (await git(checkout.folder, ["rev-list", ...options, ...TIPS, "--", ...paths]).tryText())?.match(/\w+/g) ?? [];
  const nameAt = (commit: string, path: string): string => `${commit}:${joinPath(checkout.prefix, path)}`;

  const locks = await readBlobs(
    checkout,
    commits.map((commit) => nameAt(commit, LOCK_NAME)),
  );
  const found = commits.flatMap((commit, index) => {
    const then = locks[index] && parsed(project, locks[index].toString());
    const place = then && placeIn(then, file);
    return place ? { commit, lock: then, place } : [];
  });
  const blobs = await readBlobs(
    checkout,
    found.map(({ commit, place }) => nameAt(commit, place.path)),
  );
  return found.map(({ lock: then, place }, index) => ({
    lock: then,
    text: blobs[index] && contentIn(place, blobs[index].toString()),
  }));
}
