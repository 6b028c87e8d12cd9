/** Private text lies beside the team's in a file of its own, which each tool reaches by a route that adds to the team's. */
import { joinPath } from "../../base/paths.js";
import { type Lock, PRIVATE_NAMES, type Target } from "../../formats/lock/lock.js";
import type { Disk } from "../disk/inspect.js";
import { withPlacement } from "./placement.js";
import { findNpmPackage } from "./private-packing.js";

async function placeTarget(disk: Disk, folder: string, target: Target): Promise<Target> {
  const isPacked = (await findNpmPackage(disk, joinPath(folder, PRIVATE_NAMES.usual))) !== undefined;
  const name = isPacked ? PRIVATE_NAMES.unpacked : PRIVATE_NAMES.usual;
  const { layers, tag, created, lfSha256, sha256 } = target;
  return {
    layers,
    tag,
    created,
    lfSha256,
    sha256,
    linkAs: [name],
    outputs: [{ kind: "file", path: joinPath(folder, name) }],
  };
}

export async function placePrivately(disk: Disk, resolved: Lock, history: readonly Lock[]): Promise<Lock> {
  const lock = withPlacement(resolved, history);
  const targets = new Map<string, Target>();
  for (const [folder, target] of lock.targets) targets.set(folder, await placeTarget(disk, folder, target));
  return { ...lock, targets };
}
