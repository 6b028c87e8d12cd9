/** A pull request must not instruct its own reviewer, so the agent gets its code with the default branch's set-up. */
import fs from "node:fs";
import path from "node:path";
import { nameOf, relativePath } from "../../base/paths.js";
import { createWriteChecker } from "../../contracts/policy/check-write.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { requireCheckout } from "../../sources/git/history.js";
import { listFiles, restorePaths, treeAt } from "../../sources/git/trees.js";
import { isLoadedByATool } from "../../tools/instruction-names.js";
import { importsOf, withImportedFiles } from "../../tools/loading.js";
import { PROJECT_REPO } from "../workspace/workspace.js";
import type { BaseWorktree } from "./base-worktree.js";

/** The machine of an inbox may have no git identity. */
const AUTHOR = ["user.name=contexts", "user.email=contexts@localhost"];

/** The instruction files, what they lead to and what they import, as paths from the top in lower case. */
async function instructionFilesIn(checkout: Checkout): Promise<Set<string>> {
  const top = fs.realpathSync(checkout.top);
  const loaded = (await listFiles(checkout)).filter(isLoadedByATool).map((file) => path.join(top, file));
  const reached = [...(await withImportedFiles(loaded))];
  // A pull request could supply an imported file that the default branch lacks.
  const imported = (await Promise.all(reached.map(importsOf))).flat();
  const fromTop = (file: string): string => path.relative(top, file).replaceAll(path.sep, "/").toLowerCase();
  return new Set([...reached, ...imported].map(fromTop));
}

/** A commit on top of `head` that undoes its changes to all that steers an agent, or `head` if it has none. */
export async function withBaseInstructions(base: BaseWorktree, head: string): Promise<string> {
  const checkout = requireCheckout(base.project.checkout, "the inbox");
  const checker = createWriteChecker((await base.workspace.contractInputsOf(PROJECT_REPO)).writePolicy);
  const instructions = await instructionFilesIn(checkout);
  // Specs and CI files are guarded too, but no agent obeys them.
  const isGuarded = (file: string): boolean => ![undefined, "spec", "ci"].includes(checker.guardOf(file)?.kind);
  const steers = (file: string): boolean =>
    instructions.has(file.toLowerCase()) ||
    // It can change the bytes that git checks out for any of the others.
    nameOf(file) === ".gitattributes" ||
    // Tools also read the folders above the project's.
    [relativePath(checkout.prefix, file), file].some(isGuarded);

  const commits = { target: head, source: base.commit };
  const tree = await restorePaths(checkout, commits, (change) => change.isLink || steers(change.path));
  if (tree === (await treeAt(checkout, head))) return head;
  const args = ["commit-tree", "-p", head, "-m", "Restore the default branch's instructions", tree];
  return git(checkout, args, { settings: AUTHOR }).line();
}
