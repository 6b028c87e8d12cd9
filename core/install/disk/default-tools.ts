import { isFolder } from "../../base/files.js";
import { claude } from "../../tools/claude.js";
import { codex } from "../../tools/codex.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import type { ToolName } from "../../tools/tool.js";
import { USER_FOLDERS } from "../../tools/user-level.js";
import type { Project } from "./project.js";
import { hasOwnFileFor, toolsSeenIn } from "./tool-signs.js";

/** The tools that are seen, else Claude Code and Codex. At the user level, a tool's sign is its own folder. */
export function defaultTools(project: Project): ToolName[] {
  const { places } = project;
  const seen = places
    ? CODING_TOOLS.filter(({ name }) => isFolder(places.locate(USER_FOLDERS[name])))
    : toolsSeenIn(project);
  const chosen = seen.length > 0 ? seen : [claude, codex];
  // The other tools share one folder of skills, so only Claude Code would get none for want of a sign.
  const lacksClaude = !places && !chosen.includes(claude) && hasOwnFileFor(project, claude);
  return (lacksClaude ? [claude, ...chosen] : chosen).map(({ name }) => name);
}
