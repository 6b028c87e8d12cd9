/** Starts the git process for `command.ts`. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { devNull } from "node:os";
import { errnoOf } from "../../base/error.js";
import type { Session } from "../../base/session.js";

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

/**
 * Where git runs, and with whose settings:
 * - In a folder, given as a path, it runs as it would for the user.
 * - In a checkout it runs at the top, and ignores the hooks, caches and replaced objects that the checkout configures.
 *   Those could falsify an answer that a check rests on.
 * - In a git folder, such as a bare repository of the store, it has no working tree.
 */
export type GitLocation = string | { readonly top: string } | { readonly gitDir: string; readonly cwd?: string };

const CHECKOUT_SETTINGS: readonly string[] = [
  "core.checkStat=default",
  "core.fsmonitor=false",
  "core.ignoreStat=false",
  "core.trustCtime=true",
  "core.untrackedCache=false",
  "core.safecrlf=false",
  "core.useReplaceRefs=false",
  `core.hooksPath=${devNull}`,
];

const CHECKOUT_ENVIRONMENT: Environment = {
  GIT_GRAFT_FILE: "",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_LITERAL_PATHSPECS: "0",
};

/** Ends git once it has written nothing to stderr for so long: since its start, or since it wrote `from`. */
type Watch = { readonly seconds: number; readonly from?: string };

export interface GitOptions {
  readonly input?: string | Buffer;
  readonly env?: Environment;
  /** The index file to use in place of the repository's. */
  readonly index?: string;
  /** Each is `key=value`, as for `git -c`. */
  readonly settings?: readonly string[];
  /** For a command that contacts a remote. Git may ask for a password only if the session is interactive. */
  readonly session?: Session;
  readonly watch?: Watch;
}

export interface GitOutput {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

function endWhenSilent(child: ChildProcessWithoutNullStreams, { seconds, from }: Watch, stderr: Buffer[]): void {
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

const asFlags = (settings: readonly string[] = []): string[] => settings.flatMap((setting) => ["-c", setting]);

function invocationFor(location: GitLocation): { cwd?: string; flags: string[]; env?: Environment } {
  if (typeof location === "string") return { cwd: location, flags: [] };
  if ("gitDir" in location) return { cwd: location.cwd, flags: [`--git-dir=${location.gitDir}`] };
  const env = { ...CHECKOUT_ENVIRONMENT, GIT_WORK_TREE: location.top };
  return { cwd: location.top, flags: asFlags(CHECKOUT_SETTINGS), env };
}

/** Resolves to `undefined` where git is not installed. */
export function spawnGit(
  location: GitLocation,
  args: readonly string[],
  options: GitOptions,
): Promise<GitOutput | undefined> {
  const { index, settings, session } = options;
  const { cwd, flags, env: own } = invocationFor(location);
  const env: NodeJS.ProcessEnv = { ...withoutRepositoryVariables(process.env), LC_ALL: "C", ...own, ...options.env };
  if (index) env.GIT_INDEX_FILE = index;
  if (session?.interactive) session.onProgress?.({ kind: "prompting" });
  else if (session) env.GIT_TERMINAL_PROMPT = "0";
  return new Promise<GitOutput | undefined>((resolve, reject) => {
    const child = spawn("git", [...flags, ...asFlags(settings), ...args], { cwd, env, windowsHide: true });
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
