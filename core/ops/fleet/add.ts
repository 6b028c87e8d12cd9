import path from "node:path";
import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { ContextsError } from "../../base/error.js";
import { isInside } from "../../base/paths.js";
import { withPool } from "../../base/session.js";
import type { Project } from "../../install/disk/project.js";
import { type Approvals, assignApprovals } from "../../install/fleet/assign-approvals.js";
import { type FleetResult, type RepoStep, runInRepos } from "../../install/fleet/run-in-repos.js";
import { findWorkspace, projectOf, realFolder } from "../../install/fleet/workspace.js";
import type { AddOptions } from "../../install/pipeline/add.js";
import { git } from "../../sources/git/command.js";
import { identityOf } from "../../sources/identity.js";
import { parseLocation, splitSpecifier } from "../../sources/specifier.js";
import { add } from "../add.js";

/** Whether a project is the source's own folder, or a clone of it. */
async function isTheSource({ root, checkout }: Project, url: string): Promise<boolean> {
  if (parseLocation(url).kind === "folder") return isInside(root, url);
  const remotes =
    checkout && (await git(checkout.folder, ["config", "--local", "--get-regexp", "^remote\\..*\\.url$"]).tryText());
  const source = identityOf(url, root);
  return (
    source !== undefined && (remotes?.match(/(?<= ).+/g) ?? []).some((remote) => identityOf(remote, root) === source)
  );
}

/** `add` in every repo but the source itself. A folder is named from where the user stands. */
export async function addAll(
  given: Omit<AddOptions, "confirm" | "choose" | "chooseItems">,
): Promise<FleetResult<ChangesResult>> {
  const options = withPool(given);
  const { cwd, members } = await findWorkspace(options);
  const typed = splitSpecifier(options.source, cwd, cwd);
  const url = parseLocation(typed.url).kind === "folder" ? realFolder(path.resolve(cwd, typed.url)) : typed.url;
  const source = typed.wanted === undefined ? url : `${url}#${typed.wanted}`;
  const stepWith =
    (approvals: Approvals): RepoStep<ChangesResult> =>
    async (member) => {
      if (await isTheSource(projectOf(member), url)) return { ok: true, skipped: "is the source" };
      return { ok: true, result: await add({ ...options, ...approvals, source, cwd: member.folder }) };
    };
  const approvalsOf = await assignApprovals(members, options, stepWith);
  const projects = await runInRepos(members, options, (member) => stepWith(approvalsOf(member))(member));
  if (projects.some(({ skipped }) => skipped === undefined)) return { projects };
  throw new ContextsError("usage", "the only repo here is the source itself", {
    hint: "run this in the folder that holds the repos",
  });
}
