/** Our blocks and members in files that an agent may otherwise change, such as a folder's own `AGENTS.md`. */
import { readPathsAt } from "../../contracts/check/base-state.js";
import { changesBlock } from "../../contracts/policy/block-change.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { parseLock } from "../../formats/lock/parse.js";
import { hasRegion, type RegionOutput } from "../../install/disk/output.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import type { CommitRange } from "./changed-scripts.js";

/** By path, the regions of the `changed` files that the range alters. */
export async function changedRegions(
  { repository, checkout, from, to }: CommitRange,
  changed: readonly string[],
): Promise<Map<string, RegionOutput>> {
  const shared = changed.filter((path) => repository.charter?.sharedFiles.includes(path));
  if (shared.length === 0) return new Map();
  const [before, after] = await Promise.all([
    readPathsAt(checkout, from, [LOCK_NAME, ...shared]),
    readPathsAt(checkout, to, shared),
  ]);
  const lockText = before.get(LOCK_NAME)?.toString();
  const regions = lockText ? outputsOf(parseLock(lockText, checkout.folder), "links").filter(hasRegion) : [];
  const altered = regions.filter(
    (region) =>
      shared.includes(region.path) &&
      changesBlock(region, String(before.get(region.path) ?? ""), String(after.get(region.path) ?? "")),
  );
  return new Map(altered.map((region) => [region.path, region]));
}
