/**
 * Runs a git command that talks to a remote. The remote and our settings travel in the environment, so they reach
 * no file, and only these commands know of a promisor: the others cannot start fetching blobs one by one.
 */

import { createQueue } from "../../base/queue.js";
import type { Remote } from "./backend.js";
import { credentialsOf, isHttp } from "./backend.js";
import { git } from "./command.js";
import { wasDenied } from "./failure.js";
import type { GitOptions, GitOutput } from "./run.js";
import { isSsh, stallLimits } from "./stall.js";

export const REMOTE_NAME = "contexts-source";

type Request = Pick<GitOptions, "input" | "settings"> & { readonly args: readonly string[] };

/** One way to log in. */
type Login = Pick<GitOptions, "env"> & { readonly settings: readonly string[] };

export async function runRemoteGit(gitDir: string, remote: Remote, request: Request): Promise<GitOutput> {
  const { args, input, settings = [] } = request;
  const { interactive, onProgress } = remote.session;
  const limits = await stallLimits(gitDir, remote);
  const common = [`remote.${REMOTE_NAME}.url=${remote.url}`, ...(limits.settings ?? []), ...settings];
  const attempt = async (login: Login, prompts: Readonly<Record<string, string>>): Promise<GitOutput> => {
    onProgress?.({ kind: "detail", message: `git ${args.join(" ")} (${remote.url})` });
    const env = { ...asEnvironment([...common, ...login.settings]), ...login.env, ...prompts, GIT_NO_LAZY_FETCH: "1" };
    const output = await git({ gitDir }, args, { input, env: { ...env, ...limits.env }, watch: limits.watch }).output();
    return { ...output, stderr: output.stderr.replaceAll(PROGRESS_LINES, "") };
  };
  const isDenied = (output: GitOutput): boolean => output.status !== 0 && isHttp(remote) && wasDenied(output.stderr);

  // ssh asks for passphrases on the terminal by itself, whatever git is told.
  if (interactive && isSsh(remote.url)) onProgress?.({ kind: "prompting" });
  const [first, second] = loginsFor(remote);
  let output = await attempt(first, NO_PROMPTS);
  if (second && isDenied(output)) output = await attempt(second, NO_PROMPTS);
  if (!interactive || !isDenied(output)) return output;
  return enqueuePrompt(() => {
    onProgress?.({ kind: "prompting" });
    return attempt(second ?? first, {});
  });
}

/** Traced packets, progress and updated refs. They only show that the server is alive, and a ref may have any name. */
const PROGRESS_LINES = /packet: .*|^(?:remote: )?(?:\w+ing (?:objects|deltas):|Total \d).*|^(?:From | \* ).*/gm;

const NO_PROMPTS = { GIT_TERMINAL_PROMPT: "0" };

const HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$CONTEXTS_GIT_USERNAME" "$CONTEXTS_GIT_PASSWORD"; }; f`;

/**
 * Left in the URL, credentials would show in the arguments of git's HTTP helper, and the user's credential helpers
 * would save them. So ours stands in for those, for that one host.
 */
function loginsFor(remote: Remote): readonly [Login, Login?] {
  const credentials = credentialsOf(remote);
  if (!credentials) return [{ settings: [] }];
  const section = `credential.${new URL(remote.url).origin}`;
  const fromUrl: Login = {
    settings: [`${section}.helper=`, `${section}.helper=${HELPER}`],
    env: { CONTEXTS_GIT_USERNAME: credentials.username, CONTEXTS_GIT_PASSWORD: credentials.password },
  };
  // A name alone is either a token or the account whose password the user's helpers know.
  return credentials.password ? [fromUrl] : [fromUrl, { settings: [`${section}.username=${credentials.username}`] }];
}

/** Turns `key=value` settings into git's variables, after the settings that the user already passes this way. */
export function asEnvironment(settings: readonly string[]): Record<string, string> {
  const inherited = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const env: Record<string, string> = { GIT_CONFIG_COUNT: `${inherited + settings.length}` };
  for (const [index, setting] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${inherited + index}`] = setting.slice(0, setting.indexOf("="));
    env[`GIT_CONFIG_VALUE_${inherited + index}`] = setting.slice(setting.indexOf("=") + 1);
  }
  return env;
}

/** Sources are fetched side by side, but a person answers one prompt at a time. */
const enqueuePrompt = createQueue();
