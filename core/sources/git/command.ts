/** The one way to run the user's git: say where and what, and then in which form the answer is wanted. */
import { ContextsError } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import type { GitLocation, GitOptions, GitOutput } from "./run.js";

export class GitNotInstalled extends ContextsError {
  constructor() {
    super("filesystem", "git is not installed", { hint: "install it, and put it on the `PATH`" });
  }
}

/** Each method runs the command. Those that start with `try` give `undefined` without git, and the others throw. */
interface GitCommand {
  /** The exit status and both streams, whether or not git fails. */
  output(): Promise<GitOutput>;
  tryOutput(): Promise<GitOutput | undefined>;
  /** What git prints. This throws if git fails, and so do `text`, `line` and `paths`. */
  run(): Promise<Buffer>;
  text(): Promise<string>;
  line(): Promise<string>;
  /** The entries of a `-z` listing. */
  paths(): Promise<string[]>;
  /** There are no lines if git fails. */
  lines(): Promise<string[]>;
  /** There is no text if git fails. */
  tryText(): Promise<string | undefined>;
}

export function git(location: GitLocation, args: readonly string[], options: GitOptions = {}): GitCommand {
  // Most runs start no process, so the code for that loads here.
  const tryOutput = async (): Promise<GitOutput | undefined> =>
    (await import("./run.js")).spawnGit(location, args, options);

  async function output(): Promise<GitOutput> {
    const result = await tryOutput();
    if (result) return result;
    // The system reports an absent working directory as it does an absent program.
    const cwd = typeof location === "string" ? location : "top" in location && location.top;
    if (!cwd || isFolder(cwd)) throw new GitNotInstalled();
    throw new ContextsError("filesystem", `the working tree \`${cwd}\` is gone`, { hint: "run the command again" });
  }

  async function run(): Promise<Buffer> {
    const { status, stdout, stderr } = await output();
    if (status !== 0) throw gitFailed(args, stderr);
    return stdout;
  }

  const text = async (): Promise<string> => (await run()).toString();
  const textOf = (result?: GitOutput): string | undefined =>
    result?.status === 0 ? result.stdout.toString() : undefined;
  return {
    output,
    tryOutput,
    run,
    text,
    line: async () => (await text()).trim(),
    paths: async () => splitPaths(await text()),
    lines: async () => (textOf(await output()) ?? "").split("\n").slice(0, -1),
    tryText: async () => textOf(await tryOutput()),
  };
}

export function gitFailed(args: readonly string[], cause: string): ContextsError {
  return new ContextsError("filesystem", `\`git ${args[0]}\` failed: ${cause.trim()}`, {
    hint: "make sure that `git status` works in this project",
  });
}

export const splitPaths = (output: string): string[] => output.split("\0").filter(Boolean);

export const joinPaths = (paths: readonly string[]): string => paths.map((entry) => `${entry}\0`).join("");
