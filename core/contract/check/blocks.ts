/** Our blocks in files that an agent may otherwise write, such as `.prettierignore`. */
import { contentIn } from "../../disk/found.js";
import { hasRegion, type RegionOutput } from "../../disk/output.js";
import { outputsOf } from "../../disk/outputs.js";
import type { Lock } from "../../lock/lock.js";
import { changesBlock } from "../block-change.js";
import type { Change } from "./changes.js";
import { readBase, readerOf } from "./contents.js";
import type { Terms } from "./terms.js";

/** The changed files whose block is not as the base or one of the `switched` locks has it. */
export async function editedBlocks(
  terms: Terms,
  switched: readonly Lock[],
  changes: readonly Change[],
): Promise<string[]> {
  const blocksOfLocks = [terms.lock, ...switched].map(
    (lock) => new Map(outputsOf(lock, "links").flatMap((output) => (hasRegion(output) ? [[output.path, output]] : []))),
  );
  const shared = changes.filter(({ path }) => blocksOfLocks.some((blocks) => blocks.has(path)));
  const [read, base] = await Promise.all([
    readerOf(terms, shared),
    readBase(
      terms,
      shared.map(({ path }) => path),
    ),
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
