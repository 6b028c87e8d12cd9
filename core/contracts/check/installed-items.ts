/** The changes that `install` makes for items: what the base has locked but not committed, and copies for links. */
import { posix } from "node:path";
import { unlessInvalid } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { chainTo, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import type { Lock } from "../../formats/lock/lock.js";
import { contentIn } from "../../install/disk/found.js";
import { findLinkSupport } from "../../install/disk/link-support.js";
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

/** The text without these regions, or `undefined` if it is damaged. */
export function withoutRegions(text: string, regions: readonly RegionOutput[]): string | undefined {
  return unlessInvalid(() => regions.reduceRight((rest, { region }) => region.remove(rest) ?? "", text));
}

/** Whether every region is as locked, and the rest of the file is as it was. */
function addsOnlyRegions({ before, after }: TextChange, regions: readonly RegionOutput[]): boolean {
  const isLocked = (region: RegionOutput): boolean => sha256(contentIn(region, after) ?? "") === region.sha256;
  return regions.every(isLocked) && withoutRegions(before, regions) === (withoutRegions(after, regions) ?? null);
}

async function findLockedOutputs(base: BaseState, changes: readonly PathChange[]): Promise<PathChange[]> {
  const [whole, regions] = [new Map<string, Output>(), new Map<string, RegionOutput[]>()];
  for (const output of outputsOf(base.lock, "links").filter(({ role }) => role === "item")) {
    if (hasRegion(output)) append(regions, output.path, output);
    else whole.set(output.path, output);
  }
  const ofWhole = changes.filter(({ path }) => whole.has(path));
  const ofShared = changes.filter(({ path, after }) => regions.has(path) && after === "file");
  const [read, texts] = await Promise.all([createContentReader(base, ofWhole), readTextChanges(base, ofShared)]);
  return [
    ...ofWhole.filter((change) => givesOutput(change, whole.get(change.path) as Output, read)),
    ...texts.filter((text) => addsOnlyRegions(text, regions.get(text.change.path) ?? [])).map(({ change }) => change),
  ];
}

/** A checkout without links has a copy of a skill's folder in the place of each. An edit of both shows in the folder. */
async function findFolderCopies(
  { project, disk }: BaseState,
  locks: readonly Lock[],
  changes: readonly PathChange[],
): Promise<PathChange[]> {
  const outputs = locks.flatMap((lock) => outputsOf(lock, "links"));
  const folders = new Map(
    outputs.flatMap((one) =>
      one.kind === "link" && one.item ? [[one.path, posix.join(parentOf(one.path), one.value)]] : [],
    ),
  );
  const copies = changes.filter(({ path, stage }) => {
    const link = stage === "working" && chainTo(path).find((above) => folders.has(above));
    if (!link || disk.folder(link) !== "present") return false;
    const [copy, original] = [disk.at(path), disk.at(folders.get(link) + path.slice(link.length))];
    return path === link || (copy.kind === "file" && original.kind === "file" && copy.sha256 === original.sha256);
  });
  return copies.length > 0 && (await findLinkSupport(project, disk, locks.at(-1) as Lock, true)) === "copies"
    ? copies
    : [];
}

export async function findInstalledItems(
  base: BaseState,
  switched: readonly Lock[],
  changes: readonly PathChange[],
): Promise<Set<PathChange>> {
  return new Set([
    ...(await findLockedOutputs(base, changes)),
    ...(await findFolderCopies(base, [base.lock, ...switched], changes)),
  ]);
}
