/** Git waits for ever on a silent server, and has a setting against that only for HTTP. */
import { isHttp, type Remote, stallSeconds } from "./backend.js";
import { git } from "./command.js";
import type { GitOptions } from "./run.js";

export function isSsh(url: string): boolean {
  return /^(?:(?:git\+)?ssh:\/\/|[^/\\:]{2,}:(?!\/\/|:))/i.test(url);
}

const isWatched = (url: string): boolean => isSsh(url) || /^git:\/\//i.test(url);

/** Our settings would override the user's own, so they apply only without those. */
export async function stallLimits(gitDir: string, remote: Remote): Promise<GitOptions> {
  if (!isHttp(remote) && !isWatched(remote.url)) return {};
  const ask = async (...args: string[]): Promise<string> => (await git({ gitDir }, args).lines()).join("\n");
  const own = await ask("config", "--name-only", "--get-regexp", "\\.(lowspeed.*|sshcommand|insteadof)$");
  const seconds = stallSeconds();
  const http = ["http.lowSpeedLimit=1", `http.lowSpeedTime=${seconds}`];
  const ssh = [`core.sshCommand=ssh -o ConnectTimeout=${seconds} -o ServerAliveInterval=${seconds}`];
  const hasOwnSsh = own.includes("sshcommand") || process.env.GIT_SSH;
  const settings = [...(own.includes("lowspeed") ? [] : http), ...(hasOwnSsh ? [] : ssh)];

  const url = own.includes("insteadof") ? await ask("ls-remote", "--get-url", "--", remote.url) : remote.url;
  if (!isWatched(url)) return { settings };
  // The trace reports every packet outside the pack, and `fetch --progress` reports the pack.
  const env = { GIT_TRACE_PACKET: "2", GIT_TRACE_BARE: "1" };
  // Until the first packet, a person may be typing a passphrase.
  return { settings, env, watch: { seconds, from: remote.session.interactive ? "packet:" : undefined } };
}
