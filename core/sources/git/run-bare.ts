import { type GitOptions, type GitOutput, runGit } from "./run.js";

export class GitNotInstalled extends Error {}

/** Runs the user's git on a bare repository of ours. */
export async function runInBareRepository(
  dir: string,
  args: readonly string[],
  options?: GitOptions,
): Promise<GitOutput> {
  const output = await runGit([`--git-dir=${dir}`, ...args], options);
  if (!output) throw new GitNotInstalled();
  return output;
}
