import { parentOf } from "../../base/paths.js";
import { sameData } from "../../base/records.js";
import { dependsOnOwnFiles, modeOf, type Target, type TargetOutput, targetOutputs } from "../../formats/lock/lock.js";
import { isNotCheckedOut } from "../disk/index-state.js";
import { type PlacementContext, previousTargetOf } from "./placement.js";

/** Whether a target can keep the outputs that it has. */
export function canKeepOutputs(
  { draft: { disk, index }, resolution, history, isThorough }: PlacementContext,
  target: string,
  now: Target,
): boolean {
  const { lock, locked } = previousTargetOf(history, target) ?? {};
  if (!lock || !locked || lock.imported || !sameData(locked.linkAs, now.linkAs)) return false;
  if (lock.settings.commit !== resolution.lock.settings.commit) return false;
  if (modeOf(lock.settings, target) !== modeOf(resolution.lock.settings, target)) return false;
  const outputs = targetOutputs(lock.settings, target, locked);
  if (outputs.some(({ path }) => isNotCheckedOut(index, disk, path))) return true;
  const fits = ({ kind, path }: TargetOutput): boolean => {
    const expected = kind === "link" ? kind : "file";
    return disk.at(path, expected).kind === expected && (kind !== "block" || parentOf(path) === target);
  };
  return !dependsOnOwnFiles(target, locked) && !isThorough && history.length === 1 && outputs.every(fits);
}
