import { ContextsError } from "../../base/error.js";
import type { Remote } from "./backend.js";
import { causeIn } from "./failure.js";
import { REMOTE_NAME, runRemoteGit } from "./run-remote.js";

/** Never by force. `hint` says what else the user can do. */
export async function pushBranch(
  dir: string,
  remote: Remote,
  { commit, branch, hint }: { commit: string; branch: string; hint: string },
): Promise<void> {
  // Progress is what tells a long upload from a silent server.
  const flags = ["--progress", "--no-follow-tags", "--recurse-submodules=no"];
  const args = ["push", ...flags, REMOTE_NAME, `${commit}:refs/heads/${branch}`];
  const { status, stderr } = await runRemoteGit(dir, remote, { args });
  if (status === 0) return;
  const cause = causeIn(stderr.replace(/^Delta compression.*/m, ""));
  throw new ContextsError("unreachable", `cannot push to \`${remote.url}\`: ${cause}`, { hint });
}
