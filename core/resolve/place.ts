/** Looks at the folder of each target, and decides its outputs and what of the project's they replace. */
import { isAgentFile } from "../base/agent-files.js";
import { ContextsError } from "../base/error.js";
import { isWithin, joinPath, nameOf, parentOf, relativePath } from "../base/paths.js";
import { sameData } from "../base/records.js";
import { quoteAll } from "../base/words.js";
import { type Body, backupPath, bodyAt, write } from "../disk/changes.js";
import { textAround } from "../disk/found.js";
import { isNotCheckedOut } from "../disk/index-state.js";
import { mayHoldBlock } from "../disk/instruction-block.js";
import { anyOutputAt, type IsOurs } from "../disk/ownership.js";
import { readExcluded } from "../git/exclude.js";
import { createRuleFinder, findIgnored } from "../git/ignored.js";
import {
  type Adoption,
  type Lock,
  modeOf,
  namesInUse,
  RENDERED_NAME,
  type Target,
  targetOutputs,
} from "../lock/lock.js";
import { isRepeatedBy } from "./adopt.js";
import { arrange, type Occupant } from "./arrange.js";
import { createExclusionFinder, type Exclusion, isPackedByNpm } from "./exclusions.js";
import { exclusionFindings, findIgnoredNames, type IgnoredName, ignoredNameFindings } from "./left-out.js";
import { findOccupants, type Occupied, type ReplacedLink } from "./occupants.js";
import { createLinkFollower } from "./own-links.js";
import { earlierOf, emptyPlacement, type Placement, type Placing } from "./placement.js";
import type { Resolution } from "./resolve.js";
import type { Workbench } from "./workbench.js";

interface Surveyed extends Occupied {
  readonly target: string;
  readonly leftOut: readonly string[];
}

/** An import is read from the file that holds it, and ours are aimed from the target's folder. */
const RELATIVE_IMPORT = /(?:^|\s)@\.\.?\//;

function personalError(paths: Iterable<string>): ContextsError {
  const message = `${quoteAll(paths)}: git ignores this text, or it lies outside the project, so it cannot hold the team's`;
  return new ContextsError("personal", message, {
    hint: "move it to a name of your own such as `CLAUDE.local.md`, leave that name out with `--link-as`,\nor set it aside with `--force`",
  });
}

/** The file that a replaced link led to, if agents here would lose its text. */
async function layerBehind(
  { bench, resolution, isOurs }: Placing,
  target: string,
  link: ReplacedLink,
): Promise<string | undefined> {
  const end = link.chain.at(-1);
  if (link.leavesProject || end === undefined || bench.disk.at(end).kind !== "file") return undefined;
  const folder = parentOf(end);
  const isInherited = isAgentFile(nameOf(end)) && isWithin(folder, target) && resolution.lock.targets.has(folder);
  return isInherited || nameOf(end) === RENDERED_NAME || (await isOurs(anyOutputAt(end))) ? undefined : end;
}

/** The own files and links that git ignores or that lead out of the project. */
async function findPersonal({ bench, resolution }: Placing, all: readonly Surveyed[]): Promise<Set<string>> {
  const { checkout } = bench.project;
  const links = all.flatMap(({ replacedLinks }) => replacedLinks);
  const outside = links.filter(({ leavesProject }) => leavesProject).map(({ path }) => path);
  if (resolution.lock.settings.commit === "none") return new Set(outside);
  const texts = [
    ...all.flatMap(({ occupants }) =>
      occupants.flatMap((one) => (one.kind === "own" ? { path: one.path, file: one.file } : [])),
    ),
    ...links.flatMap(({ path, chain }) => chain.slice(-1).map((file) => ({ path, file }))),
  ];
  // What a private install has hidden comes back into sight when `commit` changes.
  const hidden = checkout && texts.length > 0 ? readExcluded(checkout) : [];
  const ignored = await findIgnored(
    checkout,
    texts.map(({ file }) => file).filter((file) => !hidden.includes(file)),
  );
  return new Set([...outside, ...texts.flatMap(({ path, file }) => (ignored.has(file) ? path : []))]);
}

export async function place(placing: Placing, targets: readonly string[]): Promise<Placement> {
  const { bench, resolution, isOurs, history, setsAside } = placing;
  const { disk, project } = bench;
  const { settings } = resolution.lock;
  const placement = emptyPlacement();
  const follow = createLinkFollower(disk, project.checkout);
  const findRule = project.checkout && settings.commit !== "none" ? createRuleFinder(project.checkout) : undefined;
  const [ignoredNames, exclusions] = [[] as IgnoredName[], new Map<string, Exclusion>()];
  const findExclusion = createExclusionFinder(disk);
  const textOf = (target: string): string =>
    resolution.contents.get((resolution.lock.targets.get(target) as Target).sha256)?.toString() ?? "";

  async function survey(target: string, { linkAs }: Target): Promise<Surveyed> {
    const earlier = earlierOf(history, target);
    const ignored = findRule ? await findIgnoredNames(findRule, target, linkAs) : [];
    const leftOut = ignored.filter(({ name }) => !earlier || !namesInUse(earlier.locked).includes(name));
    if (!earlier?.locked.leftOut) ignoredNames.push(...leftOut);
    const names = linkAs.filter((name) => !leftOut.some((one) => one.name === name));

    const before = history.flatMap((lock) =>
      lock.targets.has(target) ? targetOutputs(lock.settings, target, lock.targets.get(target) as Target) : [],
    );
    const installed = new Set(before.flatMap(({ kind, path }) => (kind === "block" ? [] : path)));
    const becomingOwn = new Map<string, string>();
    if (earlier && placing.keepsAdditions) {
      const { findBecomingOwn } = await import("./becoming-own.js");
      for (const [path, own] of await findBecomingOwn(bench, resolution, isOurs, target, earlier)) {
        if (own === "replaced") installed.delete(path);
        else if (names.some((name) => joinPath(target, name) === path)) {
          placement.becomingOwn.set(path, own);
          becomingOwn.set(path, own.before + own.after);
        }
      }
    }
    const canLieDeeper = !RELATIVE_IMPORT.test(textOf(target));
    const found = await findOccupants({ disk, isOurs, follow, target, names, installed, becomingOwn, canLieDeeper });
    return { ...found, target, leftOut: leftOut.map(({ name }) => name) };
  }

  const surveyed: Surveyed[] = [];
  for (const target of targets) surveyed.push(await survey(target, resolution.lock.targets.get(target) as Target));
  const personal = await findPersonal(placing, surveyed);
  if (personal.size > 0 && setsAside === "none") throw personalError(personal);

  function setAside({ name, path }: Pick<Occupant, "name" | "path">): Adoption {
    const backup = backupPath(disk, path, path);
    placement.changes.push(write(disk, "keep", backup, bodyAt(disk, path) as Body));
    placement.backups.push({ path, backup });
    if (personal.has(path)) placement.personal.push(backup);
    return { names: [name], kind: "backup", value: backup };
  }

  for (const { target, occupants, replacedLinks, leftOut } of surveyed) {
    const { layers, linkAs } = resolution.lock.targets.get(target) as Target;
    const adopted: Adoption[] = [];
    for (const link of replacedLinks) {
      const { name, path, value } = link;
      adopted.push(personal.has(path) ? setAside(link) : { names: [name], kind: "link", value });
      const layer = personal.has(path) || setsAside === "all" ? undefined : await layerBehind(placing, target, link);
      if (layer && !placement.layers.some((other) => other.target === target && other.layer === layer))
        placement.layers.push({ target, path, layer });
    }
    const isNew = (file: string): boolean =>
      disk.at(file).kind === "file" && !mayHoldBlock(disk.read(file)) && !placement.becomingOwn.has(file);
    const kept = occupants.map((occupant): Occupant => {
      const { name, path } = occupant;
      if (occupant.kind !== "own" || path !== joinPath(target, name)) return occupant;
      if (!personal.has(path) && !(setsAside === "all" && !earlierOf(history, target) && isNew(occupant.file)))
        return occupant;
      adopted.push(setAside(occupant));
      return { kind: "free", name, path };
    });

    const exclusion = await findExclusion(
      target,
      kept.map(({ name }) => name),
    );
    const unpublished = kept.filter(
      ({ kind, name }) => kind !== "free" || !exclusion || exclusion.names.includes(name),
    );
    if (
      exclusion &&
      !earlierOf(history, target)?.locked.outputs?.some(
        ({ path }) => isWithin(target, path) && !earlierOf(history, target)?.lock.imported,
      )
    )
      exclusions.set(target, exclusion);
    const outputs = arrange({
      target,
      mode: modeOf(settings, target),
      occupants: unpublished,
      usesNamesOnly: exclusion !== undefined,
      avoidsPacking: settings.commit === "none" && (await isPackedByNpm(disk, target)),
    });
    for (const { path } of outputs.filter((output) => output.kind === "block" && isNew(output.path))) {
      const [value, incoming] = [
        textAround(disk, path),
        [textOf(target), ...layers.map((layer) => resolution.originalOf(layer).toString())],
      ];
      if (isRepeatedBy(value, linkAs, incoming))
        adopted.push({ names: [relativePath(target, path)], kind: "text", value });
    }
    for (const { names } of adopted) placement.taken.add(joinPath(target, names[0] as string));
    const published = kept.filter((one) => !unpublished.includes(one)).map(({ name }) => name);
    placement.targets.set(target, { outputs, adopted, leftOut: [...leftOut, ...published].sort() });
  }
  placement.findings.push(...ignoredNameFindings(ignoredNames), ...exclusionFindings(exclusions));
  return placement;
}
