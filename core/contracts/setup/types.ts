/** The types that the planning steps of `setup` share. */
import type { Vendor } from "../../../schema/generated/output/hook.js";
import type { Change } from "../../install/disk/changes.js";
import type { Disk } from "../../install/disk/inspect.js";
import type { Project } from "../../install/disk/project.js";
import type { PatchPurpose, PatchState } from "./patch.js";

export type Tool = Vendor | "git";

/** One thing that `setup` puts in place, and its present state. */
export interface SetupPart {
  readonly path: string;
  readonly role: PatchPurpose | "subagent" | "skill";
  readonly state: PatchState | "outdated";
  /** The release of `contexts` that wrote a skill, unless it was edited since. */
  readonly version?: string;
}

export interface SetupContext {
  readonly project: Project;
  readonly disk: Disk;
  readonly goal: "add" | "remove";
}

/** What one file needs. */
export interface SetupFilePlan {
  readonly path: string;
  readonly parts: readonly SetupPart[];
  readonly changes: readonly Change[];
}

export interface Wiring {
  readonly tool: Tool;
  readonly wired: "no" | "partly" | "yes";
  readonly parts: readonly SetupPart[];
  /** Why its files could not be read. */
  readonly problem?: string;
}
