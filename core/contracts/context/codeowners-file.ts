/** Reads the CODEOWNERS file of a project's repo, from the disk or from a commit. */
import { readIfPresent, statOf } from "../../base/files.js";
import {
  CODEOWNERS_LOCATIONS,
  type CodeownersFile,
  findCodeowners,
  GITHUB_FOLDER,
  GITLAB_CI,
} from "../../formats/codeowners/file.js";
import { noLockError, type Project, readLockText } from "../../install/disk/project.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";

/** How git's mode of one starts. */
const REGULAR_FILE = "100";

/** A link is not followed, as the hosts follow none. */
export function codeownersOnDisk({ root, checkout }: Project): CodeownersFile | undefined {
  const top = checkout?.top ?? root;
  return findCodeowners(
    (path) => (statOf(`${top}/${path}`)?.isFile() ? readIfPresent(`${top}/${path}`) : undefined),
    (path) => statOf(`${top}/${path}`) !== undefined,
  );
}

export async function codeownersAt(checkout: Checkout, commit: string): Promise<CodeownersFile | undefined> {
  const { git } = await import("../../sources/git/command.js");
  const { readBlobs } = await import("../../sources/git/objects.js");
  const [blobs, listing] = await Promise.all([
    readBlobs(
      checkout,
      CODEOWNERS_LOCATIONS.map((path) => `${commit}:${path}`),
    ),
    git(checkout, ["ls-tree", "-t", commit, "--", ...CODEOWNERS_LOCATIONS, GITHUB_FOLDER, GITLAB_CI]).tryText(),
  ]);
  const entryOf = (path: string): string | undefined => listing?.split("\n").find((line) => line.endsWith(`\t${path}`));
  return findCodeowners(
    (path) =>
      entryOf(path)?.startsWith(REGULAR_FILE) ? blobs[CODEOWNERS_LOCATIONS.indexOf(path)]?.toString() : undefined,
    (path) => entryOf(path) !== undefined,
  );
}

/** A sparse checkout may leave the file out, and then `HEAD` has it. */
export async function currentCodeowners(project: Project): Promise<CodeownersFile | undefined> {
  const { checkout } = project;
  const onDisk = codeownersOnDisk(project);
  if (!checkout || !statOf(`${gitFoldersOf(checkout).own}/info/sparse-checkout`)) return onDisk;
  const committed = await codeownersAt(checkout, "HEAD");
  return committed && !statOf(`${checkout.top}/${committed.path}`) ? committed : onDisk;
}

/** Contracts come from a lock or from CODEOWNERS. */
export async function requireLockOrCodeowners(project: Project): Promise<void> {
  if (readLockText(project) === undefined && !(await currentCodeowners(project))) throw noLockError(project);
}
