import { isFolder } from "../../base/files.js";
import { toolsInUse, toolsOrUsual } from "../../tools/registry.js";
import type { ToolName } from "../../tools/tool.js";
import { USER_FOLDERS } from "../../tools/user-level.js";
import type { Project } from "./project.js";

/** The default of `tools`. At the user level, a tool's sign is its own folder. */
export function defaultTools({ root, places }: Project): ToolName[] {
  return places ? toolsOrUsual(({ name }) => isFolder(places.locate(USER_FOLDERS[name]))) : toolsInUse(root);
}
