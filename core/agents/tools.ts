/** The tools that `setup` knows: which of them a project uses, and the files that each vendor needs. */
import type { Vendor } from "../../schema/generated/output/hook.js";
import { append } from "../base/records.js";
import type { Project } from "../disk/project.js";
import { HOOKED_TOOLS, isUsedIn, VENDORS } from "../tools/registry.js";
import { agentsFolder } from "./generated.js";
import { merge, realFile } from "./merge.js";
import type { FilePlan, Site, Tool } from "./part.js";
import type { Patch } from "./patch.js";
import { settingsOf } from "./settings.js";
import { planSubagents, type Subagent } from "./subagents.js";

export const TOOLS: readonly Tool[] = [...VENDORS, "git"];

/** The vendors that the project shows signs of, or all; and git in a checkout. */
export function detectTools({ root, checkout }: Project): Tool[] {
  const seen = VENDORS.filter((vendor) => isUsedIn(root, HOOKED_TOOLS[vendor]));
  return [...(seen.length > 0 ? seen : VENDORS), ...(checkout ? ["git" as const] : [])];
}

export async function planVendor(
  site: Site,
  vendor: Vendor,
  isPrivate: boolean,
  subagents: readonly Subagent[],
): Promise<FilePlan[]> {
  // `commit` may have changed since the setup that is being removed.
  const kinds = site.goal === "remove" ? [false, true] : [isPrivate];
  const byFile = new Map<string, Patch[]>();
  for (const patch of kinds.flatMap((kind) => settingsOf(vendor, kind))) {
    const file = realFile(site.project, patch.path);
    if (!byFile.get(file)?.some(({ purpose }) => purpose === patch.purpose)) append(byFile, file, patch);
  }
  return [
    ...(await Promise.all([...byFile].map(([file, patches]) => merge(site, file, patches)))),
    ...planSubagents(site, vendor, realFile(site.project, agentsFolder(vendor)), subagents),
  ];
}
