/** The review recipe of docs/ci.md, and a clone of a base for which pull request 7 tries to steer its reviewer. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { blocksOf } from "./manual.js";
import { ownedRepo } from "./runs.js";
import type { Folder } from "./sandbox.js";
import { BASE_SET_UP, commitSteering } from "./steering.js";

export async function cloneUnderReview() {
  const { box, home } = await ownedRepo("", BASE_SET_UP);
  home.git("checkout", "-qb", "change");
  home.git("update-ref", "refs/pull/7/head", commitSteering(home));
  home.git("checkout", "-q", "main");
  return box.clone(home, "job");
}

export async function runReviewRecipe(clone: Folder, env: NodeJS.ProcessEnv) {
  const recipe = blocksOf("docs/ci.md", "sh").find(({ text }) => text.includes("refs/review"));
  if (!recipe) throw new Error("docs/ci.md has no review recipe");
  const running = promisify(execFile)("sh", ["-ec", recipe.text], { cwd: clone.root, env: { ...env, PR: "7" } });
  running.child.stdin?.end();
  return (await running).stdout;
}
