import type { Finding } from "../../../schema/generated/output.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { VENDORS } from "../../tools/registry.js";
import { agentsFolder, findSubagentFiles } from "./generated-files.js";

/** A project that has no subagent files of ours pays only one `lstat` for each vendor. */
export async function setupFindings(projectState: ProjectState): Promise<Finding[]> {
  const vendors = VENDORS.filter((vendor) => findSubagentFiles(projectState.disk, agentsFolder(vendor)).length > 0);
  return vendors.length > 0 ? (await import("./subagent-findings.js")).subagentFindings(projectState, vendors) : [];
}
