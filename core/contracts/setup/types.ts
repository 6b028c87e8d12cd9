/** The types that the steps of `setup` share. */
import type { ToolName } from "../../tools/tool.js";

export type Tool = ToolName | "git";

export type Goal = "add" | "remove";

/** One thing that `setup` puts in place, and its present state. */
export interface SetupPart {
  readonly path: string;
  readonly role:
    | "session-start"
    | "pre-tool-use"
    | "plugin"
    | "mcp"
    | "ignore"
    | "install"
    | "check"
    | "subagent"
    | "skill";
  readonly state: "missing" | "ok" | "modified" | "outdated";
  /** The release of `contexts` that wrote a skill, unless it was edited since. */
  readonly version?: string;
}

export interface Wiring {
  readonly tool: Tool;
  readonly wired: "no" | "partly" | "yes";
  readonly parts: readonly SetupPart[];
  /** Why its files could not be read. */
  readonly problem?: string;
}
