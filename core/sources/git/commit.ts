/** Makes commits without a working tree, as the user would make them in their own. */

import { join } from "node:path";
import { ContextsError } from "../../base/error.js";
import { chainTo } from "../../base/paths.js";
import { git, splitPaths } from "./command.js";
import { causeIn } from "./failure.js";
import { parseEntries } from "./output.js";
import type { GitOptions } from "./run.js";
import { asEnvironment } from "./run-remote.js";

export type NewCommit = { tree: string; parents: readonly string[]; message: string };

const PLAIN_MODE = "100644";
const EXECUTABLE_MODE = "100755";
const AUTHORSHIP = "^((user|author|committer|gpg)\\..*|commit\\.gpgsign)$";

/** Runs a step of making a commit, and words a failure as one of `git commit`. */
async function step(
  gitDir: string,
  args: readonly string[],
  options: GitOptions & { cwd?: string } = {},
): Promise<string> {
  const { status, stdout, stderr } = await git({ gitDir, cwd: options.cwd }, args, options).output();
  if (status === 0) return stdout.toString().trim();
  const isAnonymous = /tell me who you are|empty ident|no (?:email|name) was given/i.test(stderr);
  throw isAnonymous
    ? new ContextsError("usage", "git does not know who you are, so it cannot commit", {
        hint: "set `user.name` and `user.email` with `git config`",
      })
    : new ContextsError("filesystem", `\`git ${args[0]}\` failed: ${causeIn(stderr)}`, {
        hint: "make sure that `git commit` works in this project",
      });
}

/** Fails now, and not when there is work to commit, if git does not know who the user is. */
export async function requireIdentity(dir: string): Promise<void> {
  await step(dir, ["var", "GIT_COMMITTER_IDENT"]);
}

/** The tree of `parent` with these files in it, byte for byte. One that was there keeps its mode. */
export async function writeTree(
  dir: string,
  parent: string,
  files: ReadonlyMap<string, string | Buffer>,
  executables?: ReadonlySet<string>,
): Promise<string> {
  const index = join(dir, "index");
  await step(dir, ["read-tree", parent], { index });
  const listing = await step(dir, ["ls-files", "--stage", "-z"], { index });
  const modes = new Map(parseEntries(listing).map(({ path, mode }) => [path, mode]));
  let input = "";
  for (const [path, text] of files) {
    // `--index-info` would drop, without a word, the submodule, file or folder that is in the way.
    const clash = [...chainTo(path).slice(1, -1), ...[...modes.keys()].filter((other) => other.startsWith(`${path}/`))];
    const inTheWay = clash.find((other) => modes.has(other));
    if (inTheWay) {
      throw new ContextsError("unsafe-path", `\`${path}\` would take the place of \`${inTheWay}\``, {
        hint: "choose another path",
      });
    }
    const id = await step(dir, ["hash-object", "-w", "--no-filters", "--stdin"], { input: text });
    input += `${modes.get(path) ?? (executables?.has(path) ? EXECUTABLE_MODE : PLAIN_MODE)} ${id}\t${path}\0`;
  }
  await step(dir, ["update-index", "-z", "--index-info"], { index, input });
  return step(dir, ["write-tree"], { index });
}

/** Who commits, and how they sign, may be set for one checkout alone. */
async function authorshipIn(cwd: string): Promise<string[]> {
  const listed = await git(cwd, ["config", "-z", "--get-regexp", AUTHORSHIP]).tryText();
  // A newline parts a key from its value, and a key without one is true.
  return splitPaths(listed ?? "").map((entry) => (entry.includes("\n") ? entry.replace("\n", "=") : `${entry}=true`));
}

/** Commits with the identity and the signing settings that hold in the folder `cwd`. */
export async function commitTree(
  dir: string,
  { tree, parents, message, cwd }: NewCommit & { cwd: string },
): Promise<string> {
  const authorship = await authorshipIn(cwd);
  const options = { cwd, env: asEnvironment(authorship) };
  // Unlike `git commit`, `commit-tree` does not look at this setting.
  const isSet = authorship.some((setting) => setting.startsWith("commit.gpgsign="));
  const signs = isSet && (await step(dir, ["config", "--type=bool", "commit.gpgSign"], options));
  const flags = [...(signs === "true" ? ["-S"] : []), ...parents.flatMap((parent) => ["-p", parent])];
  return step(dir, ["commit-tree", ...flags, tree], { ...options, input: message });
}
