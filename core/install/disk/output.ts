/** An output is one thing that we own on disk. It is known by its hash, so no content is needed to check it. */
import { sha256 } from "../../base/hash.js";
import type { Adoption } from "../../formats/lock/lock.js";
import type { PrivateRoute } from "../../tools/private-routes.js";
import type { Region } from "./region.js";

interface Common {
  readonly path: string;
  /**
   * An `entry` is a name that a tool loads, such as `src/AGENTS.md`, and `rendered` the file that entries link to.
   * `linked` and `cached` are copies of a source's files. A `setting` configures git, a formatter or a tool.
   * An `item` output is part of a skill, rule, command, subagent, server or hook.
   */
  readonly role: "entry" | "rendered" | "linked" | "cached" | "setting" | "item";
  /** Of the content that it holds or, for a link, leads to. */
  readonly sha256: string;
  /** Of that content with LF line ends, where it differs. */
  readonly lfSha256?: string;
  /** The content, if it comes from no source. */
  readonly text?: string | Buffer;
  readonly target?: string;
  readonly adoption?: Adoption;
  /** The id of the item that it belongs to. */
  readonly item?: string;
  /** The route to private text that it is part of. */
  readonly route?: PrivateRoute;
}

export interface FileOutput extends Common {
  readonly kind: "file";
  readonly executable?: boolean;
  /** The folder of an item's files, which arrives whole. */
  readonly folder?: string;
  /** The value of the link that this copy stands in for. */
  readonly standsFor?: string;
}

export interface LinkOutput extends Common {
  readonly kind: "link";
  readonly value: string;
}

export interface RegionOutput extends Common {
  readonly kind: "block" | "member";
  readonly region: Region;
  /** Git has never seen its file, which stays hidden when the region goes. */
  readonly isPrivate?: boolean;
}

export type Output = FileOutput | LinkOutput | RegionOutput;

/** A file whose text comes from no source. */
export function fixedFile(path: string, role: Output["role"], text: string): FileOutput {
  return { kind: "file", path, role, sha256: sha256(text), text };
}

export const hasRegion = (output: Output): output is RegionOutput => "region" in output;

export const isItemLink = (output: Output): output is LinkOutput => output.kind === "link" && output.role === "item";

/** Two outputs with one key cannot both be on disk. */
export const outputKey = (output: Output): string =>
  hasRegion(output) ? `${output.path}\0${output.region.id}` : output.path;

/** The folder of an item's file, which comes and goes as a whole, or else the output's own path. */
export const placeOf = (output: Output): string => (output.kind === "file" && output.folder) || output.path;
