import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { normalizePath } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import type { Remote } from "../../sources/git/backend.js";
import { GitNotInstalled } from "../../sources/git/command.js";
import { unreachable } from "../../sources/git/failure.js";
import { runRemoteGit } from "../../sources/git/run-remote.js";
import { parseLocation } from "../../sources/specifier.js";
import { isSkippedFolder } from "./discover.js";
import { missingError, type WorkspaceMember } from "./workspace.js";

/** A manifest may be a stranger's, and must not plant files where programs look for settings, as in `../.config`. */
function checkDestination(root: string, { folder, path: shown }: WorkspaceMember): void {
  const isFit = (base: string): boolean => {
    const below = path.relative(base, folder);
    return !path.isAbsolute(below) && !normalizePath(below).split("/").some(isSkippedFolder);
  };
  if (isFit(root) || isFit(path.dirname(root))) return;
  throw new ContextsError("unsafe-path", `\`${shown}\` is hidden, or neither in nor beside the workspace`, {
    hint: "clone it yourself with `git clone`, or change its `path`",
  });
}

function remoteOf(root: string, url: string, session: Session): Remote {
  const location = parseLocation(url);
  if (location.kind === "git") return { url: location.url, fetchUrl: location.fetchUrl, session };
  const folder = path.resolve(root, location.path);
  return { url: folder, fetchUrl: folder, session };
}

/** Clones a listed repo with the user's git. Credentials in its URL reach neither a process list nor the clone. */
export async function clone(
  root: string,
  member: WorkspaceMember,
  options: Session & { dryRun?: boolean },
): Promise<void> {
  const { url, mainBranch } = member.listed ?? {};
  if (url === undefined) throw missingError(member);
  checkDestination(root, member);
  const remote = remoteOf(root, url, options);
  if (options.offline) {
    throw new ContextsError("unreachable", `\`${remote.url}\` cannot be cloned offline`, { hint: "drop `--offline`" });
  }
  if (options.dryRun) return;
  options.onProgress?.({ kind: "fetching", url: remote.url });
  const args = ["clone", "--quiet", ...(mainBranch ? [`--branch=${mainBranch}`] : []), "--", remote.url, member.folder];
  const { status, stderr } = await runRemoteGit(path.join(member.folder, ".git"), remote, { args }).catch((error) => {
    if (!(error instanceof GitNotInstalled)) throw error;
    throw new ContextsError("unreachable", `cloning \`${remote.url}\` needs git`, { hint: "install git" });
  });
  if (status === 0) return;
  if (!/Remote branch .* not found/.test(stderr)) throw unreachable(remote, stderr);
  throw new ContextsError("missing-ref", `\`${remote.url}\` has no branch \`${mainBranch}\``, {
    hint: "correct its `mainBranch`",
  });
}
