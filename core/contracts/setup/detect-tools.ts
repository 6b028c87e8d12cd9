/** The tools that `setup` knows: which of them a project uses, and the files that each vendor needs. */
import type { Vendor } from "../../../schema/generated/output/hook.js";
import { append } from "../../base/records.js";
import type { Project } from "../../install/disk/project.js";
import { HOOKED_TOOLS, isUsedIn, VENDORS } from "../../tools/registry.js";
import { agentsFolder } from "./generated-files.js";
import type { SettingsPatch } from "./patch.js";
import { planPatches, requireRealPath } from "./plan-patches.js";
import { planSubagents, type Subagent } from "./subagents.js";
import { settingsPatchesOf } from "./tool-settings.js";
import type { SetupContext, SetupFilePlan, Tool } from "./types.js";

export const SETUP_TOOLS: readonly Tool[] = [...VENDORS, "git"];

/** The vendors that the project shows signs of, or all; and git in a checkout. */
export function detectTools({ root, checkout }: Project): Tool[] {
  const seen = VENDORS.filter((vendor) => isUsedIn(root, HOOKED_TOOLS[vendor]));
  return [...(seen.length > 0 ? seen : VENDORS), ...(checkout ? ["git" as const] : [])];
}

export async function planVendor(
  context: SetupContext,
  vendor: Vendor,
  isPrivate: boolean,
  subagents: readonly Subagent[],
): Promise<SetupFilePlan[]> {
  // `commit` may have changed since the setup that is being removed.
  const kinds = context.goal === "remove" ? [false, true] : [isPrivate];
  const byFile = new Map<string, SettingsPatch[]>();
  for (const patch of kinds.flatMap((kind) => settingsPatchesOf(vendor, kind))) {
    const file = requireRealPath(context.project, patch.path);
    if (!byFile.get(file)?.some(({ purpose }) => purpose === patch.purpose)) append(byFile, file, patch);
  }
  return [
    ...(await Promise.all([...byFile].map(([file, patches]) => planPatches(context, file, patches)))),
    ...planSubagents(context, vendor, requireRealPath(context.project, agentsFolder(vendor)), subagents),
  ];
}
