/** Installed blocks in files that an agent may otherwise write, such as `.prettierignore`. */
import type { Lock } from "../../formats/lock/lock.js";
import { contentIn } from "../../install/disk/found.js";
import { hasRegion, type RegionOutput } from "../../install/disk/output.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { changesBlock } from "../policy/block-change.js";
import { type BaseState, readPathsAt } from "./base-state.js";
import type { PathChange } from "./changes.js";
import { createContentReader } from "./contents.js";

/** The changed files whose block is not as the base or one of the `switched` locks has it. */
export async function editedBlocks(
  baseState: BaseState,
  switched: readonly Lock[],
  changes: readonly PathChange[],
): Promise<string[]> {
  const blocksOfLocks = [baseState.lock, ...switched].map(
    (lock) => new Map(outputsOf(lock, "links").flatMap((output) => (hasRegion(output) ? [[output.path, output]] : []))),
  );
  const shared = changes.filter(({ path }) => blocksOfLocks.some((blocks) => blocks.has(path)));
  const paths = shared.map(({ path }) => path);
  const [read, base] = await Promise.all([
    createContentReader(baseState, shared),
    readPathsAt(baseState.checkout, baseState.commit, paths),
  ]);
  return shared.flatMap((change) => {
    const [before, after] = [String(base.get(change.path) ?? ""), String(read(change) ?? "")];
    const blocks = blocksOfLocks.flatMap((byPath) => byPath.get(change.path) ?? []);
    const isDropped = blocksOfLocks.slice(1).some((byPath) => !byPath.has(change.path));
    const isRight = (block: RegionOutput): boolean =>
      !changesBlock(block, before, after) || (isDropped && contentIn(block, after) === undefined);
    return blocks.some(isRight) ? [] : change.path;
  });
}
