/** Looks at the folder of each target, and decides its outputs and what of the project's they replace. */

import { readIfPresent } from "../base/files.js";
import { joinPath, leadsOut, pathBetween } from "../base/paths.js";
import { createRuleFinder } from "../git/ignored.js";
import { modeOf, namesInUse, RENDERED_NAME, type Target, targetOutputs } from "../lock/lock.js";
import { arrange } from "./arrange.js";
import { configText } from "./config-files.js";
import { createExclusionFinder, type Exclusion } from "./exclusions.js";
import { exclusionFindings, findIgnoredNames, type IgnoredName, ignoredNameFindings } from "./left-out.js";
import { findOccupants, type Occupied } from "./occupants.js";
import { createLinkFollower, type FollowLink } from "./own-links.js";
import { earlierOf, emptyPlacement, type Placement, type Placing } from "./placement.js";
import { findNpmPackage, refusePacked } from "./private-packing.js";
import { adoptRepeated, findPersonal, makeRoom } from "./replace.js";
import { type Resolution, textOf } from "./resolve.js";

/** An import is read from the file that holds it, and ours are aimed from the target's folder. */
const readsFromAnywhere = (resolution: Resolution, target: string): boolean =>
  !/(?:^|\s)@\.\.?\//.test(textOf(resolution, target));

/** A name that a target has had stays in use, whatever ignores it later. */
async function ignoredNames(
  { bench, resolution, history }: Placing,
  targets: readonly string[],
): Promise<Map<string, IgnoredName[]>> {
  const { checkout } = bench.project;
  const ignored = new Map<string, IgnoredName[]>();
  if (!checkout || resolution.lock.settings.commit === "none") return ignored;
  const findRule = createRuleFinder(checkout, (file) => {
    const path = pathBetween(checkout.folder, file);
    return leadsOut(path) ? readIfPresent(file) : configText(bench.disk, path);
  });
  for (const target of targets) {
    const earlier = earlierOf(history, target);
    const inUse = earlier ? namesInUse(earlier.locked) : [];
    const { linkAs } = resolution.lock.targets.get(target) as Target;
    const found = linkAs.every((name) => inUse.includes(name)) ? [] : await findIgnoredNames(findRule, target, linkAs);
    ignored.set(
      target,
      found.filter(({ name }) => !inUse.includes(name)),
    );
  }
  return ignored;
}

async function lookAt(
  placing: Placing,
  placement: Placement,
  follow: FollowLink,
  target: string,
  names: readonly string[],
): Promise<Occupied> {
  const { bench, resolution, isOurs, history } = placing;
  const before = history.flatMap(({ settings, targets }) =>
    targets.has(target) ? targetOutputs(settings, target, targets.get(target) as Target) : [],
  );
  const installed = new Set(before.flatMap(({ kind, path }) => (kind === "block" ? [] : path)));
  const becomingOwn = new Map<string, string>();
  const earlier = placing.keepsAdditions ? earlierOf(history, target) : undefined;
  const found = earlier && (await (await import("./becoming-own.js")).findBecomingOwn(placing, target, earlier));
  for (const [path, own] of found ?? []) {
    if (own === "replaced") installed.delete(path);
    else if (names.some((name) => joinPath(target, name) === path)) {
      placement.becomingOwn.set(path, own);
      becomingOwn.set(path, own.before + own.after);
    }
  }
  const canLieDeeper = readsFromAnywhere(resolution, target);
  return findOccupants({ disk: bench.disk, isOurs, follow, target, names, installed, becomingOwn, canLieDeeper });
}

export async function place(placing: Placing, targets: readonly string[]): Promise<Placement> {
  const { bench, resolution, history } = placing;
  const placement = emptyPlacement();
  const ignored = await ignoredNames(placing, targets);
  const follow = createLinkFollower(bench.disk, bench.project.checkout);
  const linkAsOf = (target: string): string[] => (resolution.lock.targets.get(target) as Target).linkAs;

  const folders = new Map<string, Occupied>();
  for (const target of targets) {
    const names = linkAsOf(target).filter((name) => !ignored.get(target)?.some((one) => one.name === name));
    folders.set(target, await lookAt(placing, placement, follow, target, names));
  }
  const personal = await findPersonal(placing, [...folders.values()]);

  const findExclusion = createExclusionFinder(bench.disk);
  const exclusions = new Map<string, Exclusion>();
  for (const [target, occupied] of folders) {
    const room = await makeRoom(placing, placement, personal, target, occupied);
    const exclusion = await findExclusion(
      target,
      room.occupants.map(({ name }) => name),
    );
    if (exclusion) exclusions.set(target, exclusion);
    const occupants = room.occupants.filter(
      ({ kind, name }) => kind !== "free" || (exclusion?.names.includes(name) ?? true),
    );
    const mode = modeOf(resolution.lock.settings, target);
    const isPrivate = resolution.lock.settings.commit === "none";
    const outputs = arrange({
      target,
      mode,
      occupants,
      usesNamesOnly: exclusion !== undefined,
      avoidsPacking: isPrivate && (await findNpmPackage(bench.disk, joinPath(target, RENDERED_NAME))) !== undefined,
      avoidsSubfolders: !readsFromAnywhere(resolution, target),
    });
    if (isPrivate) await refusePacked(bench.disk, outputs);
    for (const name of room.adopted.flatMap(({ names }) => names)) placement.taken.add(joinPath(target, name));
    const adopted = [...room.adopted, ...adoptRepeated(placing, placement, target, outputs)];
    for (const { kind, path } of occupants) if (kind !== "free") placement.stubs.add(path);
    const leftOut = linkAsOf(target).filter((name) => !occupants.some((occupant) => occupant.name === name));
    placement.targets.set(target, { outputs, adopted, leftOut });
  }

  // Each is said once, when the target gets this layout.
  const isNews = (target: string): boolean => {
    const earlier = earlierOf(history, target);
    return (
      !earlier ||
      earlier.lock.imported !== undefined ||
      earlier.locked.leftOut?.length !== (placement.targets.get(target)?.leftOut.length || undefined)
    );
  };
  placement.findings.push(
    ...ignoredNameFindings([...ignored.values()].flat().filter(({ target }) => isNews(target))),
    ...exclusionFindings(new Map([...exclusions].filter(([target]) => isNews(target)))),
  );
  return placement;
}
