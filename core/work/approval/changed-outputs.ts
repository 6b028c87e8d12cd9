/** Our outputs among the files that an agent may otherwise change, such as the block in a folder's own `AGENTS.md`. */
import { readPathsAt } from "../../contracts/check/base-state.js";
import { changesBlock } from "../../contracts/policy/block-change.js";
import { REGION_REASONS } from "../../contracts/policy/check-write.js";
import { isPrivateText, LOCK_NAME } from "../../formats/lock/lock.js";
import { parseLock } from "../../formats/lock/parse.js";
import { hasRegion } from "../../install/disk/output.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import type { CommitRange } from "./changed-scripts.js";

type Objection = readonly [path: string, reason: string];

const asPrivate = (path: string): Objection => [path, "holds private text, which must stay out of git"];

async function changedRegions({ checkout, from, to }: CommitRange, shared: string[]): Promise<Objection[]> {
  if (shared.length === 0) return [];
  const [before, after] = await Promise.all([
    readPathsAt(checkout, from, [LOCK_NAME, ...shared]),
    readPathsAt(checkout, to, shared),
  ]);
  const lockText = before.get(LOCK_NAME)?.toString();
  // An install whose lock is not committed is private.
  if (!lockText) return shared.map(asPrivate);
  return outputsOf(parseLock(lockText, checkout.folder), "links")
    .filter(hasRegion)
    .filter(({ path }) => shared.includes(path))
    .filter((region) =>
      changesBlock(region, String(before.get(region.path) ?? ""), String(after.get(region.path) ?? "")),
    )
    .map(({ path, kind }) => [path, REGION_REASONS[kind]]);
}

/** By path, why the range may not make its change to one of the `changed` files. */
export async function changedOutputs(range: CommitRange, changed: readonly string[]): Promise<Map<string, string>> {
  // A plan that an earlier release approved lists no shared files.
  const { sharedFiles = [] } = range.repository.charter ?? {};
  const shared = changed.filter((path) => sharedFiles.includes(path));
  return new Map([...(await changedRegions(range, shared)), ...changed.filter(isPrivateText).map(asPrivate)]);
}
