// `golden/projects-2` holds projects as the release that wrote lock version 2 left them, and their two sources.
// It is never written again: every later release must open it as it is.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { REPO_ROOT, type Sandbox, sandbox } from "./sandbox.js";

const stored = (file: string) => fs.readFileSync(path.join(REPO_ROOT, "test/golden/projects-2", file), "utf8");

/**
 * Each has the same targets. `.`, `web` and `jobs` had a hand-written `AGENTS.md`, with a `CLAUDE.md` that was a link
 * in `web` and a stub in `jobs`. `api` had no text. `pay` gets nodes of a tree, and a `local` layer listed by hand.
 */
export const RELEASED_PROJECTS = ["symlink", "copy"].flatMap((mode) =>
  ["files", "all", "none"].map((commit) => ({ mode, commit })),
);

/** Both sources have one commit after the one that the projects pin. */
function restoreSource(box: Sandbox, name: string) {
  const repo = box.sub(`github/acme/${name}.git`);
  repo.git("init", "-q");
  const input = stored(`${name}.fast-export`);
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, env: repo.env, input });
  repo.git("reset", "-q", "--hard");
}

/**
 * Restores a project into a sandbox with an empty store. It has a commit from before `add` and one from after.
 * `before` and `after` map each path to its text or `{ link }`, and include the files that git ignores.
 */
export function releasedProject({ mode, commit }: { mode: string; commit: string }) {
  const { before, after, ignored, readOnly, exclude } = JSON.parse(stored(`${mode}-${commit}.json`));
  const box = sandbox();
  restoreSource(box, "team");
  restoreSource(box, "tree");

  const tracked = Object.keys(before).filter((file) => !ignored.includes(file));
  const project = box.repo("project", Object.fromEntries(tracked.map((file) => [file, before[file]])));
  project.git("rm", "-rq", ".");
  project.commit({ ...after, ".git/info/exclude": exclude }, "Add contexts");
  for (const file of readOnly) fs.chmodSync(project.path(file), 0o444);
  return { box, project, before, after };
}
