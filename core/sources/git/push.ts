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
  const { status, stderr } = await runRemoteGit(dir, remote, {
    args: ["push", ...flags, REMOTE_NAME, `${commit}:refs/heads/${branch}`],
  });
  if (status === 0) return;
  throw new ContextsError(
    "unreachable",
    `cannot push to \`${remote.url}\`: ${causeIn(stderr.replace(/^Delta compression.*/m, ""))}`,
    { hint },
  );
}
