import type { Finding } from "../../../schema/generated/output.js";
import { hasConflict } from "../../base/conflict.js";
import type { Lock } from "../../formats/lock/lock.js";
import { splitAtFences } from "../../formats/markdown/fences.js";
import { foundAt } from "../disk/found.js";
import type { IndexState } from "../disk/index-state.js";
import type { Disk } from "../disk/inspect.js";
import { ownTextOf } from "../disk/instruction-block.js";
import type { Output } from "../disk/output.js";
import { outputsOf } from "../disk/wanted-outputs.js";

/** Markers in a code fence are an example. Those inside the block make it `modified`. */
function hasOwnConflict(disk: Disk, output: Output): boolean {
  if (output.kind !== "block" || output.role !== "entry" || foundAt(disk, output).kind !== "file") return false;
  const bytes = disk.read(output.path);
  if (!bytes.includes("<<<<<<<")) return false;
  return splitAtFences(ownTextOf(output.path, bytes.toString())).some(
    ({ kind, text }) => kind === "prose" && hasConflict(text),
  );
}

/** The outputs whose file is unmerged, or has conflict markers in the own text around a block. */
export function conflictFindings(
  disk: Disk,
  lock: Lock,
  { unmerged }: IndexState,
  severity: Finding["severity"],
): Finding[] {
  return outputsOf(lock, "links").flatMap((output): Finding[] => {
    const { path } = output;
    const isOwn = hasOwnConflict(disk, output);
    if (!isOwn && !unmerged.has(path)) return [];
    const hint = isOwn
      ? "the conflict is in the project's own text: resolve it by hand, keep our block, and `git add` the file"
      : "`contexts sync` settles a conflict between two installed texts; then see `git status`, and `git add` the file";
    return [{ code: "unmerged", severity, path, message: `\`${path}\` has a merge conflict`, hint }];
  });
}
