/** Git without the shortcuts and substitutions that a checkout can configure, for answers that a gate rests on. */

import { devNull } from "node:os";
import { ContextsError } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { type Checkout, gitFailed } from "./checkout.js";
import { type GitOutput, runGit } from "./run.js";

const SETTINGS: readonly string[] = [
  "core.checkStat=default",
  "core.fsmonitor=false",
  "core.ignoreStat=false",
  "core.trustCtime=true",
  "core.untrackedCache=false",
  "core.safecrlf=false",
  "core.useReplaceRefs=false",
  `core.hooksPath=${devNull}`,
];

export interface StrictGitOptions {
  readonly input?: string;
  /** The index file to use in the place of the checkout's. */
  readonly index?: string;
  readonly settings?: readonly string[];
}

/** Runs at the top of the working tree, so paths are from there. */
export async function tryStrictGit(
  { top }: Checkout,
  args: readonly string[],
  call: StrictGitOptions = {},
): Promise<GitOutput> {
  const settings = [...SETTINGS, ...(call.settings ?? [])].flatMap((setting) => ["-c", setting]);
  const env = {
    GIT_WORK_TREE: top,
    GIT_GRAFT_FILE: "",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_LITERAL_PATHSPECS: "0",
    GIT_INDEX_VERSION: "2",
    ...(call.index && { GIT_INDEX_FILE: call.index }),
  };
  const output = await runGit([...settings, ...args], { cwd: top, input: call.input, env });
  if (output) return output;
  // The system reports an absent working directory as it does an absent program.
  if (!isFolder(top)) {
    throw new ContextsError("filesystem", `the working tree \`${top}\` is gone`, { hint: "run the command again" });
  }
  throw new ContextsError("filesystem", "git is not installed", { hint: "install it, and put it on the `PATH`" });
}

export async function strictGit(checkout: Checkout, args: readonly string[], call?: StrictGitOptions): Promise<Buffer> {
  const { status, stdout, stderr } = await tryStrictGit(checkout, args, call);
  if (status === 0) return stdout;
  throw gitFailed(args, stderr);
}

/** The lines that git prints; none if it fails. */
export async function strictGitLines(checkout: Checkout, args: readonly string[]): Promise<string[]> {
  const { status, stdout } = await tryStrictGit(checkout, args);
  return status === 0 ? stdout.toString().split("\n").slice(0, -1) : [];
}

export async function strictGitLine(
  checkout: Checkout,
  args: readonly string[],
  call?: StrictGitOptions,
): Promise<string> {
  return (await strictGit(checkout, args, call)).toString().trim();
}
