/** Questions about the user's own checkout. Paths are relative to the folder that is asked about. */

import fs from "node:fs";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { readIfPresent, statOf } from "../../base/files.js";
import { pathBetween, upwardsFrom } from "../../base/paths.js";
import type { GitOutput } from "./run.js";

export interface Checkout {
  /** The top of the working tree. */
  readonly top: string;
  /** The folder that is asked about, absolute. */
  readonly folder: string;
  /** That folder from the top; `.` if it is the top. */
  readonly prefix: string;
}

/** Git passes over an empty `.git`, such as the mount point that Codex's sandbox may leave behind. */
export function isTop(folder: string): boolean {
  const stats = statOf(path.join(folder, ".git"));
  return (stats?.isDirectory() ? statOf(path.join(folder, ".git/HEAD")) : stats) !== undefined;
}

export function findCheckout(folder: string): Checkout | undefined {
  const top = [...upwardsFrom(folder)].find(isTop);
  return top === undefined ? undefined : { top, folder, prefix: pathBetween(top, folder) };
}

/** The checkout's own git folder, and the one that it shares with other worktrees (gitrepository-layout(5)). */
export function gitFoldersOf({ top }: Pick<Checkout, "top">): { own: string; common: string } {
  const dotGit = path.join(top, ".git");
  const own = fs.statSync(dotGit).isFile()
    ? path.resolve(top, fs.readFileSync(dotGit, "utf8").replace("gitdir:", "").trim())
    : dotGit;
  return { own, common: path.resolve(own, readIfPresent(path.join(own, "commondir"))?.trim() ?? ".") };
}

/** Makes git list the files that it tracks, and the new ones that it does not ignore. */
export const LIST_VISIBLE: readonly string[] = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];

/** `undefined` if git is not installed. Most runs start no process, so the code for that loads here. */
export async function tryGit(
  { folder }: Checkout,
  args: readonly string[],
  input?: string,
): Promise<GitOutput | undefined> {
  const { runGit } = await import("./run.js");
  return runGit(args, { cwd: folder, input });
}

export function gitFailed(args: readonly string[], cause: string): ContextsError {
  return new ContextsError("filesystem", `\`git ${args[0]}\` failed: ${cause.trim()}`, {
    hint: "make sure that `git status` works in this project",
  });
}

/** What git prints, or `undefined` if it is not installed or fails. */
export async function gitOutput(
  checkout: Checkout,
  args: readonly string[],
  input?: string,
): Promise<string | undefined> {
  const output = await tryGit(checkout, args, input);
  return output?.status === 0 ? output.stdout.toString() : undefined;
}

/** What git prints, where there is no going on without its answer. */
export async function requireGitOutput(checkout: Checkout, args: readonly string[], input?: string): Promise<string> {
  const output = await tryGit(checkout, args, input);
  if (output?.status === 0) return output.stdout.toString();
  throw gitFailed(args, output?.stderr ?? "git is not installed");
}

export async function trackedFiles(checkout: Checkout): Promise<string[]> {
  return splitPaths(await requireGitOutput(checkout, ["ls-files", "-z"]));
}

/** False where `core.symlinks` has git check links out as files that hold their value. */
export async function checksOutLinks(checkout: Checkout | undefined): Promise<boolean> {
  return !checkout || (await gitOutput(checkout, ["config", "--type=bool", "core.symlinks"]))?.trim() !== "false";
}

export function splitPaths(output: string): string[] {
  return output.split("\0").filter((entry) => entry !== "");
}

export function joinPaths(paths: readonly string[]): string {
  return paths.map((entry) => `${entry}\0`).join("");
}

/** A file's text at a revision such as `HEAD`, or at a merge stage such as `:2`. */
export function textAt(checkout: Checkout, revision: string, file: string): Promise<string | undefined> {
  return gitOutput(checkout, ["cat-file", "blob", `${revision}:./${file}`]);
}
