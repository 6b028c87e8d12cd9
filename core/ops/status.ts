import type { StatusResult } from "../../schema/generated/output/status.js";
import { findProject } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { checkStatus, type StatusOptions } from "../install/pipeline/status.js";

/** Compares the disk with the lock, and the lock with the manifest, by content and without a network. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  return checkStatus(readProjectState(findProject(options)), options, async (state) =>
    state.lock.setup ? (await import("../contracts/setup/findings.js")).setupFindings(state) : [],
  );
}
