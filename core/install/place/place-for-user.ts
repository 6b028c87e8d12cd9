/** At the user level the one target is the root, and its text is a block in each tool's own instruction file. */
import type { Lock, Target, TargetOutput } from "../../formats/lock/lock.js";
import { USER_INSTRUCTIONS } from "../../tools/user-level.js";

export function placeForUser(lock: Lock): Lock {
  const linkAs = (lock.settings.tools ?? []).flatMap((tool) => USER_INSTRUCTIONS[tool] ?? []).sort();
  const outputs = linkAs.map((path): TargetOutput => ({ kind: "block", path }));
  const root = linkAs.length > 0 && lock.targets.get(".");
  return { ...lock, targets: new Map<string, Target>(root ? [[".", { ...root, linkAs, outputs }]] : []) };
}
