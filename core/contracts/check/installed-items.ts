/** The changes that `install` makes where the base has an item in its lock, but has not committed it as it is locked. */
import { unlessInvalid } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { append } from "../../base/records.js";
import { contentIn } from "../../install/disk/found.js";
import { hasRegion, type Output, type RegionOutput } from "../../install/disk/output.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import type { BaseState } from "./base-state.js";
import type { PathChange } from "./changes.js";
import { type ContentReader, createContentReader, readTextChanges, type TextChange } from "./contents.js";

function givesOutput(change: PathChange, output: Output, read: ContentReader): boolean {
  if (output.kind === "link") return change.link === output.value;
  if (output.kind !== "file" || (change.after === "executable" && !output.executable)) return false;
  const bytes = read(change);
  return bytes !== undefined && sha256(bytes) === output.sha256;
}

/** Whether every region is as locked, and the rest of the file is as it was. */
function addsOnlyRegions({ before, after }: TextChange, regions: readonly RegionOutput[]): boolean {
  const restOf = (text: string): string | undefined =>
    unlessInvalid(() => regions.reduceRight((rest, { region }) => region.remove(rest) ?? "", text));
  const isLocked = (region: RegionOutput): boolean => sha256(contentIn(region, after) ?? "") === region.sha256;
  return regions.every(isLocked) && restOf(before) === (restOf(after) ?? null);
}

export async function findInstalledItems(base: BaseState, changes: readonly PathChange[]): Promise<Set<PathChange>> {
  const [whole, regions] = [new Map<string, Output>(), new Map<string, RegionOutput[]>()];
  for (const output of outputsOf(base.lock, "links").filter(({ role }) => role === "item")) {
    if (hasRegion(output)) append(regions, output.path, output);
    else whole.set(output.path, output);
  }
  const ofWhole = changes.filter(({ path }) => whole.has(path));
  const ofShared = changes.filter(({ path, after }) => regions.has(path) && after === "file");
  const [read, texts] = await Promise.all([createContentReader(base, ofWhole), readTextChanges(base, ofShared)]);
  return new Set([
    ...ofWhole.filter((change) => givesOutput(change, whole.get(change.path) as Output, read)),
    ...texts.filter((text) => addsOnlyRegions(text, regions.get(text.change.path) ?? [])).map(({ change }) => change),
  ]);
}
