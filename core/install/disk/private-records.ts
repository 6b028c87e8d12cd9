/** Where the manifest and the lock of a person's private sources lie: in git's common folder, for every worktree. */
import path from "node:path";
import { pathBetween } from "../../base/paths.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";

/** From the project's root. Each project of a repository has its own. */
export function privateRecordsFolder(checkout: Checkout): string {
  return pathBetween(checkout.folder, path.join(gitFoldersOf(checkout).common, "contexts/private", checkout.prefix));
}
