import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { errnoOf } from "../../base/error.js";

/**
 * Git exports these to hooks. They describe the user's repository, so a child that kept them would write to its
 * index. This is `git rev-parse --local-env-vars`, less the `-c` settings, which git also hands on to submodules.
 */
const REPOSITORY_VARIABLES: readonly string[] = [
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_COMMON_DIR",
  "GIT_CONFIG",
  "GIT_DIR",
  "GIT_GRAFT_FILE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_NAMESPACE",
  "GIT_NO_REPLACE_OBJECTS",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_QUARANTINE_PATH",
  "GIT_REPLACE_REF_BASE",
  "GIT_SHALLOW_FILE",
  "GIT_WORK_TREE",
];

export type Environment = Readonly<Record<string, string | undefined>>;

export function withoutRepositoryVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.includes(name)));
}

export interface GitOptions {
  readonly cwd?: string;
  readonly input?: string | Buffer;
  readonly env?: Readonly<Record<string, string>>;
  /** Ends git once it has written nothing to stderr for so long: since its start, or since it wrote `from`. */
  readonly watch?: { readonly seconds: number; readonly from?: string };
}

export interface GitOutput {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

function endWhenSilent(
  child: ChildProcessWithoutNullStreams,
  { seconds, from }: NonNullable<GitOptions["watch"]>,
  stderr: Buffer[],
): void {
  function end(): void {
    stderr.push(Buffer.from(`\ntimed out: the server sent nothing for ${seconds} seconds\n`));
    child.kill();
    // ssh may outlive git, and keep these open.
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }
  let timer = from ? undefined : setTimeout(end, seconds * 1000);
  child.stderr.on("data", (chunk: Buffer) => {
    if (timer) timer.refresh();
    else if (from && chunk.includes(from)) timer = setTimeout(end, seconds * 1000);
  });
  child.on("close", () => clearTimeout(timer));
}

/** Runs the user's git. Resolves to `undefined` where git is not installed. */
export function runGit(args: readonly string[], options: GitOptions = {}): Promise<GitOutput | undefined> {
  const env = { ...withoutRepositoryVariables(process.env), LC_ALL: "C", ...options.env };
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, { cwd: options.cwd, env, windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    if (options.watch) endWhenSilent(child, options.watch, stderr);
    child.on("error", (error) => (errnoOf(error) === "ENOENT" ? resolve(undefined) : reject(error)));
    child.on("close", (status) => {
      resolve({ status: status ?? 128, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
    });
    // Git may exit before it has read its input; its status then says why.
    child.stdin.on("error", () => {}).end(options.input);
  });
}
