/** `reset --keep`: the installed text stays, as plain files that nothing manages. */
import { type Change, write } from "../disk/changes.js";
import type { Difference } from "../disk/compare.js";
import { textAround } from "../disk/found.js";
import { type Disk, modeAt } from "../disk/inspect.js";
import { withoutMarkers } from "../disk/instruction-block.js";
import { realPathOf } from "../disk/local-layer.js";

export interface KeptText {
  /** What is still to be removed. */
  readonly differences: readonly Difference[];
  readonly changes: readonly Change[];
}

/** Edits stay with the text, and so do the files that it links to. */
export function keepText(disk: Disk, differences: readonly Difference[]): KeptText {
  const changes: Change[] = [];
  const read = new Set<string>();
  for (const { output, found, owner } of differences.filter((one) => one.output.role === "entry")) {
    const { path } = output;
    if (found.kind === "damaged") throw found.error;
    const isOurLink = found.kind === "link" && owner === "us";
    const holder = isOurLink
      ? realPathOf(disk.root, path)
      : output.kind === "block" && found.kind === "file"
        ? path
        : undefined;
    if (holder === undefined) {
      if (isOurLink) changes.push({ phase: "unlink", action: "delete", path });
      continue;
    }
    read.add(holder);
    const content = withoutMarkers(holder, textAround(disk, holder));
    changes.push(write(disk, "entry", path, { kind: "file", content, mode: modeAt(disk, holder) }));
  }
  return {
    changes,
    differences: differences
      .filter(({ output }) => !["entry", "linked", "item"].includes(output.role))
      .map((difference) => (read.has(difference.output.path) ? { ...difference, owner: "us" } : difference)),
  };
}
