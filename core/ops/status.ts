import type { StatusResult } from "../../schema/generated/output/status.js";
import { findProject, type Project } from "../install/disk/project.js";
import { readStateHere } from "../install/disk/project-state.js";
import { inScopes } from "../install/pipeline/scopes.js";
import { checkStatus, type StatusOptions } from "../install/pipeline/status.js";

/** The status of one scope. */
export async function statusIn(project: Project, options: StatusOptions): Promise<StatusResult> {
  return checkStatus(
    await readStateHere(project),
    project.scope === "private" ? { ...options, tag: undefined } : options,
    async (state) => (state.lock.setup ? (await import("../contracts/setup/findings.js")).setupFindings(state) : []),
  );
}

/** Compares the disk with the lock, and the lock with the manifest, by content and without a network. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  return inScopes(findProject(options), {}, { failure: "warning", run: (project) => statusIn(project, options) });
}
