import type { Layer } from "../../formats/lock/lock.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import type { Snapshot } from "../../sources/snapshot.js";

/** A source at its pin, ready to be rendered. */
export interface LoadedSource {
  readonly name: string;
  readonly snapshot: Snapshot;
  readonly tree: ParsedTree | undefined;
  /** Its folder, if it lies in the project itself. Links then lead to its own files, and not to copies. */
  readonly home: string | undefined;
}

export type LayerRef = Omit<Layer, "sha256">;

/** What a target is made of. A locked target is one. */
export interface TargetSpec {
  readonly layers: readonly LayerRef[];
  readonly linkAs: readonly string[];
}

/** What a rule adds to the instructions of the root: its text, or a line that points to it. */
export interface RuleLayer {
  readonly layer: LayerRef;
  readonly text: Buffer;
}

export function ruleTextOf(rules: readonly RuleLayer[], { source, path, via }: LayerRef): Buffer | undefined {
  return via === "rule" ? rules.find(({ layer }) => layer.source === source && layer.path === path)?.text : undefined;
}
