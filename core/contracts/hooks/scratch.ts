/** The places outside a project that every contract leaves open: the temporary folder, and the tools' working folders. */
import { tmpdir } from "node:os";
import path from "node:path";
import { ifPossible, leadsTo, statOf } from "../../base/files.js";
import { isInside, pathBetween, upwardsFrom } from "../../base/paths.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { findUserPlaces, homeFolder, USER_RECORDS } from "../../install/disk/user-places.js";
import { isTop } from "../../sources/git/checkout.js";
import { storePath } from "../../sources/store/store.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import { USER_FOLDERS } from "../../tools/user-level.js";
import { movedTemporaryFolders, WORKING_FOLDERS } from "../../tools/working-folders.js";

const realPathOf = (folder: string): string | undefined => ifPossible(() => leadsTo(path.resolve(folder)));

function temporaryFolders(): (string | undefined)[] {
  // macOS gives each person a temporary folder, and models write to `/tmp` all the same.
  const shared = process.platform === "darwin" ? ["/tmp"] : [];
  return [tmpdir(), ...shared, ...movedTemporaryFolders(process.env)].map(realPathOf);
}

function isProjectOrRepository(folder: string): boolean {
  const has = (name: string): boolean => statOf(path.join(folder, name)) !== undefined;
  return isTop(folder) || [LOCK_NAME, ...MANIFEST_NAMES].some(has) || ["HEAD", "objects", "refs"].every(has);
}

/** Some tools also read the instructions of the folders above a project. */
function instructsProject(root: string, file: string): boolean {
  const firstPartOf = (name: string): string | undefined => name.toLowerCase().split("/")[0];
  const above = [...upwardsFrom(root)].find((folder) => isInside(folder, file));
  const first = above && firstPartOf(pathBetween(above, file));
  return CODING_TOOLS.some(({ loading }) => loading.names.some((name) => firstPartOf(name) === first));
}

/**
 * The nearest folder that has a meaning decides, so a checkout or a home folder inside the temporary folder stays
 * closed. `place` is absolute, and a symlink there is not followed: the caller checks where it leads.
 */
export function isScratch(root: string, place: string): boolean {
  const home = homeFolder();
  const user = findUserPlaces(home);
  const personal = [...Object.values(USER_FOLDERS), USER_RECORDS].map((folder) => user.locate(folder));
  const closed = [home, realPathOf(storePath()), ...personal];
  const temporary = temporaryFolders();
  function isWorkingFolder(folder: string): boolean {
    const project = path.basename(path.dirname(folder));
    return WORKING_FOLDERS.some((pattern) => realPathOf(user.locate(pattern.split("*").join(project))) === folder);
  }
  const file = path.join(leadsTo(path.dirname(place)), path.basename(place));
  for (const folder of upwardsFrom(path.dirname(file))) {
    // This comes first, as a working folder may be a git repository itself.
    if (isWorkingFolder(folder)) return true;
    if (closed.includes(folder) || isProjectOrRepository(folder)) return false;
    if (temporary.includes(folder)) return !instructsProject(root, file);
  }
  return false;
}
