/** The pieces in which a tool's text is described. */
import type { Scope } from "../../../schema/generated/output.js";

/** Who wrote a text, and where. */
export interface Origin {
  /** Absent for hand-written text. */
  readonly source?: string;
  /** The file to edit: in the source, or else from the project's root, with links followed. */
  readonly path: string;
  /** Absent for what the team shares. */
  readonly scope?: Scope;
  /** The folder that a layer is installed for. */
  readonly target?: string;
}

/** A stretch of one file that has one origin. */
export interface Part extends Origin {
  /** `instructions` also stands for what they import, and `skill` is a name and a description. */
  readonly kind: "instructions" | "rule" | "skill";
  /** The name under which the tool opens it, from the project's root. */
  readonly file: string;
  /** The line of that file at which it starts. */
  readonly line: number;
  /** The file whose `@path` brought it in. */
  readonly importedBy?: string;
  readonly text: string;
}

export interface LoadedPart extends Part {
  /** An estimate. */
  readonly tokens: number;
}
