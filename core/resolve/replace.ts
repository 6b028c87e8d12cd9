/** The few things of the project's that our outputs replace. The lock records each, so that `reset` brings it back. */
import { isAgentFile } from "../base/agent-files.js";
import { ContextsError } from "../base/error.js";
import { isWithin, joinPath, nameOf, parentOf, relativePath } from "../base/paths.js";
import { quoteAll } from "../base/words.js";
import { type Body, backupPath, bodyAt, write } from "../disk/changes.js";
import { textAround } from "../disk/found.js";
import { mayHoldBlock, ownTextOf } from "../disk/instruction-block.js";
import { anyOutputAt } from "../disk/ownership.js";
import { readExcluded } from "../git/exclude.js";
import { findIgnored } from "../git/ignored.js";
import { type Adoption, RENDERED_NAME, type Target, type TargetOutput } from "../lock/lock.js";
import { isRepeatedBy } from "./adopt.js";
import type { Occupant } from "./arrange.js";
import type { Occupied, ReplacedLink } from "./occupants.js";
import { earlierOf, type Placement, type Placing } from "./placement.js";
import { type Resolution, textOf } from "./resolve.js";

async function findIgnoredTexts({ bench }: Placing, all: readonly Occupied[]): Promise<string[]> {
  const { checkout } = bench.project;
  const texts = all.flatMap(({ occupants, replacedLinks }) => [
    ...occupants.filter((occupant) => occupant.kind === "own"),
    ...replacedLinks.flatMap(({ path, chain }) => chain.slice(-1).map((file) => ({ path, file }))),
  ]);
  // What a private install has hidden comes back into sight when `commit` changes.
  const hidden = checkout && texts.length > 0 ? readExcluded(checkout) : [];
  const files = texts.map(({ file }) => file).filter((file) => !hidden.includes(file));
  const ignored = await findIgnored(checkout, files);
  return texts.flatMap(({ path, file }) => (ignored.has(file) ? path : []));
}

/** The own files and links whose text git ignores or lies outside the project. They stop a run without `--force`. */
export async function findPersonal(placing: Placing, all: readonly Occupied[]): Promise<Set<string>> {
  const outside = all.flatMap(({ replacedLinks }) =>
    replacedLinks.flatMap(({ path, leavesProject }) => (leavesProject ? path : [])),
  );
  const ignored = placing.resolution.lock.settings.commit === "none" ? [] : await findIgnoredTexts(placing, all);
  const personal = new Set([...outside, ...ignored]);
  if (personal.size === 0 || placing.setsAside !== "none") return personal;
  throw new ContextsError(
    "personal",
    `${quoteAll(personal)}: git ignores this text, or it lies outside the project, so using it would publish it`,
    {
      hint: "move it to a name of your own such as `CLAUDE.local.md`, leave that name out with `--link-as`,\nor set it aside with `--force`",
    },
  );
}

function isRepeated(resolution: Resolution, target: string, text: string): boolean {
  const { layers, linkAs } = resolution.lock.targets.get(target) as Target;
  const originals = layers.map((layer) => resolution.originalOf(layer).toString());
  return isRepeatedBy(text, linkAs, [textOf(resolution, target), ...originals]);
}

/** The file that a replaced link led to, if agents here would lose its text. */
async function layerBehind(
  { bench, resolution, isOurs }: Placing,
  target: string,
  link: ReplacedLink,
): Promise<string | undefined> {
  const end = link.chain.at(-1);
  if (end === undefined || bench.disk.at(end).kind !== "file" || nameOf(end) === RENDERED_NAME) return undefined;
  const folder = parentOf(end);
  const isInherited = isAgentFile(nameOf(end)) && isWithin(folder, target) && resolution.lock.targets.has(folder);
  if (isInherited || (await isOurs(anyOutputAt(end)))) return undefined;
  return isRepeated(resolution, target, ownTextOf(end, textAround(bench.disk, end))) ? undefined : end;
}

/** Frees the names whose links lead elsewhere, and those that `--force` sets aside. */
export async function makeRoom(
  placing: Placing,
  placement: Placement,
  personal: ReadonlySet<string>,
  target: string,
  { occupants, replacedLinks }: Occupied,
): Promise<{ occupants: Occupant[]; adopted: Adoption[] }> {
  const { disk } = placing.bench;
  const isForced = placing.setsAside === "all" && !earlierOf(placing.history, target);
  const adopted: Adoption[] = [];

  function giveUp({ name, path }: Pick<Occupant, "name" | "path">, link: string | undefined): void {
    if (link !== undefined && !personal.has(path)) {
      adopted.push({ names: [name], kind: "link", value: link });
      return;
    }
    const backup = backupPath(disk, path, path);
    placement.changes.push(write(disk, "keep", backup, bodyAt(disk, path) as Body));
    placement.backups.push({ path, backup });
    if (personal.has(path)) placement.personal.push(backup);
    adopted.push({ names: [name], kind: "backup", value: backup });
  }

  const layers = new Map<string, string>();
  for (const link of replacedLinks) {
    giveUp(link, link.value);
    const layer = isForced || personal.has(link.path) ? undefined : await layerBehind(placing, target, link);
    if (layer !== undefined && !layers.has(layer)) layers.set(layer, link.path);
  }
  for (const [layer, path] of layers) placement.layers.push({ target, path, layer });

  const freed = occupants.map((occupant): Occupant => {
    const { kind, name, path } = occupant;
    if (kind !== "own" || path !== joinPath(target, name) || !(isForced || personal.has(path))) return occupant;
    giveUp(occupant, occupant.link);
    return { kind: "free", name, path };
  });
  return { occupants: freed, adopted };
}

/** An own file that says nothing beyond the incoming text gets the block in the place of its own copy. */
export function adoptRepeated(
  { bench: { disk }, resolution }: Placing,
  { becomingOwn }: Placement,
  target: string,
  outputs: readonly TargetOutput[],
): Adoption[] {
  return outputs.flatMap(({ kind, path }): Adoption[] => {
    const value = kind === "block" && !becomingOwn.has(path) ? textAround(disk, path) : "";
    const isCopy = value !== "" && !mayHoldBlock(value) && isRepeated(resolution, target, value);
    return isCopy ? [{ names: [relativePath(target, path)], kind: "text", value }] : [];
  });
}
