/** The terms in which `setup` plans. */
import type { Vendor } from "../../schema/generated/output/hook.js";
import type { Change } from "../disk/changes.js";
import type { Disk } from "../disk/inspect.js";
import type { Project } from "../disk/project.js";
import type { Purpose, Share } from "./patch.js";

export type Tool = Vendor | "git";

/** One thing that `setup` puts in place, and how it stands now. */
export interface Part {
  readonly path: string;
  readonly role: Purpose | "subagent" | "skill";
  readonly state: Share | "outdated";
  /** The release of `contexts` that wrote a skill, unless it was edited since. */
  readonly version?: string;
}

export interface Site {
  readonly project: Project;
  readonly disk: Disk;
  readonly goal: "add" | "remove";
}

/** What one file needs. */
export interface FilePlan {
  readonly path: string;
  readonly parts: readonly Part[];
  readonly changes: readonly Change[];
}

export interface Wiring {
  readonly tool: Tool;
  readonly wired: "no" | "partly" | "yes";
  readonly parts: readonly Part[];
  /** Why its files could not be read. */
  readonly problem?: string;
}
