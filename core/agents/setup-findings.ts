import type { Finding } from "../../schema/generated/output.js";
import type { Survey } from "../disk/survey.js";
import { VENDORS } from "../tools/registry.js";
import { agentsFolder, findSubagentFiles } from "./generated.js";

/** A project that has no subagent files of ours pays one `lstat` a vendor. */
export async function setupFindings(surveyed: Survey): Promise<Finding[]> {
  const vendors = VENDORS.filter((vendor) => findSubagentFiles(surveyed.disk, agentsFolder(vendor)).length > 0);
  return vendors.length > 0 ? (await import("./staleness.js")).subagentFindings(surveyed, vendors) : [];
}
