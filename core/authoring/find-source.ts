import path from "node:path";
import { ContextsError } from "../base/error.js";
import { statOf } from "../base/files.js";
import { chainTo, joinPath, pathBetween, upwardsFrom } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { MANIFEST_NAMES, offersFiles } from "../formats/manifest/manifest.js";
import { NODE_FILE } from "../formats/tree/tree.js";
import { findProject, type Project, readManifest } from "../install/disk/project.js";
import { findCheckout } from "../sources/git/checkout.js";
import { refuseSparseFiles } from "../sources/sparse.js";

async function isSource(project: Project): Promise<boolean> {
  try {
    const { manifest } = await readManifest(project);
    return manifest !== undefined && offersFiles(manifest);
  } catch (thrown) {
    // A manifest that cannot be read is to be reported.
    if (thrown instanceof ContextsError) return true;
    throw thrown;
  }
}

/**
 * The source that the user stands in. A manifest that maps files marks its root. Otherwise that is the topmost
 * `NODE.md` on the way up to the project, since a tree may be one folder of a repo that holds other things.
 */
export async function findSource(session: Session): Promise<Project> {
  const project = findProject(session);
  const upwards = [...upwardsFrom(project.cwd)];
  // Outside of git and of any project, only `NODE.md` files say how far up the tree goes.
  const isBounded = project.checkout ?? MANIFEST_NAMES.some((name) => statOf(path.join(project.root, name)));
  const folders = isBounded ? upwards.slice(0, upwards.indexOf(project.root) + 1) : upwards;
  const root = folders.findLast((folder) => statOf(path.join(folder, NODE_FILE)));
  if (root === undefined || root === project.root || (await isSource(project))) return project;
  const above = chainTo(pathBetween(project.root, root));
  await refuseSparseFiles(project.root, [...MANIFEST_NAMES, ...above.map((folder) => joinPath(folder, NODE_FILE))]);
  return { root, cwd: project.cwd, checkout: findCheckout(root) };
}
