/** The commands that `setup` writes into a tool's hooks. */
import path from "node:path";
import type { Vendor } from "../../../schema/generated/output/hook.js";
import { ifPossible, readIfPresent } from "../../base/files.js";
import { HOOKED_TOOLS } from "../../tools/registry.js";
import type { HookRole } from "../../tools/tool.js";

export function hookCommand(vendor: Vendor, role: HookRole): string {
  return vendor === "claude" ? `contexts hook ${role}` : `contexts hook ${role} --vendor ${vendor}`;
}

/** Whether a tool runs the hook twice in `folder`: from Claude Code's settings, and from its own. */
export function runsTwice(folder: string, vendor: Vendor, role: HookRole): boolean {
  const { file, runsClaudeHooks } = HOOKED_TOOLS[vendor].hooks;
  const settings = runsClaudeHooks ? ifPossible(() => readIfPresent(path.join(folder, file))) : undefined;
  return settings?.includes(hookCommand(vendor, role)) === true;
}
