/** Installed blocks and members in files that an agent may otherwise write, such as `.prettierignore` and `.mcp.json`. */
import type { Lock } from "../../formats/lock/lock.js";
import { contentIn } from "../../install/disk/found.js";
import { hasRegion, outputKey, type RegionOutput } from "../../install/disk/output.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { changesBlock } from "../policy/block-change.js";
import type { BaseState } from "./base-state.js";
import type { PathChange } from "./changes.js";
import { readTextChanges } from "./contents.js";

/** The regions of changed files that are not as the base or one of the `switched` locks has them. */
export async function editedBlocks(
  baseState: BaseState,
  switched: readonly Lock[],
  changes: readonly PathChange[],
): Promise<RegionOutput[]> {
  const ofLocks = [baseState.lock, ...switched].map((lock) => outputsOf(lock, "links").filter(hasRegion));
  const all = ofLocks.flat();
  const paths = new Set(all.map(({ path }) => path));
  const shared = await readTextChanges(
    baseState,
    changes.filter(({ path }) => paths.has(path)),
  );
  return shared.flatMap(({ change, before, after }) =>
    all.filter((region) => {
      if (region.path !== change.path) return false;
      const versions = ofLocks.map((regions) => regions.find((other) => outputKey(other) === outputKey(region)));
      const isDropped = versions.slice(1).includes(undefined) && contentIn(region, after) === undefined;
      return !isDropped && versions.every((version) => !version || changesBlock(version, before, after));
    }),
  );
}
