/** What stands at each link name of a target: nothing, something of ours, or something of the project's. */
import { posix } from "node:path";
import { isAgentFile, RULES_FILES } from "../../base/agent-files.js";
import { memoizeOn } from "../../base/memoize.js";
import { joinPath, nameOf, parentOf } from "../../base/paths.js";
import { findReferences } from "../../formats/markdown/references.js";
import { alternatePathsOf } from "../../tools/instruction-names.js";
import { blockedPathError } from "../disk/changes.js";
import { textAround } from "../disk/found.js";
import type { Disk } from "../disk/inspect.js";
import { mayHoldBlock, ownTextOf } from "../disk/instruction-block.js";
import { anyOutputAt, type IsOurs } from "../disk/ownership.js";
import type { LinkNameState } from "./choose-outputs.js";
import type { FollowLink, OwnLink } from "./own-links.js";

type NameLocation = Pick<LinkNameState, "name" | "path">;

/** The project's own link at a name that gets our text in its place, because of where the link leads. */
export type ReplacedLink = NameLocation & OwnLink;

export interface LinkNameQuery {
  readonly disk: Disk;
  readonly isOurs: IsOurs;
  readonly follow: FollowLink;
  readonly target: string;
  readonly names: readonly string[];
  /** The paths at which an earlier run put a file or a link. What is there now counts as an edit of that. */
  readonly installed: ReadonlySet<string>;
  /** Files that are about to become the folder's own, with their text. */
  readonly newOwnFiles: ReadonlyMap<string, string>;
  /** Whether the text would still read rightly from a subfolder, such as `.claude/`. */
  readonly canLieDeeper: boolean;
}

export interface InspectedLinkNames {
  readonly nameStates: LinkNameState[];
  readonly replacedLinks: ReplacedLink[];
}

const namesIn = memoizeOn((disk: Disk, folder) => disk.list(folder).map(({ name }) => name));

/** The path as the disk spells it, in whichever letter case. A second spelling would collide on most users' disks. */
function spellingOf(disk: Disk, path: string): string | undefined {
  const [folder, name] = [parentOf(path), nameOf(path)];
  const names = namesIn(disk, folder);
  const found = names.includes(name) ? name : names.find((other) => other.toLowerCase() === name.toLowerCase());
  return found && joinPath(folder, found);
}

function locateName({ disk, target, names, canLieDeeper }: LinkNameQuery, name: string): string {
  const others = canLieDeeper ? alternatePathsOf(name).filter((other) => !names.includes(other)) : [];
  for (const place of [name, ...others]) {
    const path = spellingOf(disk, joinPath(target, place));
    if (path !== undefined) return path;
  }
  return joinPath(target, name);
}

function importsIn(file: string, text: string): string[] {
  const imports = text.includes("@") ? findReferences(text).filter(({ kind }) => kind === "import") : [];
  return imports.map(({ destination }) => posix.join(parentOf(file), destination));
}

const holdsBlock = (disk: Disk, path: string): boolean =>
  disk.at(path).kind === "file" && mayHoldBlock(disk.read(path));

/** Whether a path holds a file or link that is neither ours nor an edit of ours. */
async function isTheProjects({ disk, isOurs, installed }: LinkNameQuery, path: string): Promise<boolean> {
  const { kind } = disk.at(path);
  if (kind === "barred" || kind === "other") throw blockedPathError(disk, path);
  if (kind === "absent" || (await isOurs(anyOutputAt(path)))) return false;
  return !installed.has(path) || holdsBlock(disk, path);
}

/** Other files, such as a `README.md` or another folder's instructions, have readers of their own. */
function servesOnlyAgents({ target, names }: LinkNameQuery, file: string): boolean {
  const elsewhere = [...names, ...names.flatMap(alternatePathsOf), ".github/copilot-instructions.md"];
  const isBeside = parentOf(file) === target && (isAgentFile(nameOf(file)) || RULES_FILES.includes(nameOf(file)));
  return isBeside || elsewhere.some((name) => joinPath(target, name) === file);
}

function ownFileState(
  { disk, newOwnFiles }: LinkNameQuery,
  place: NameLocation,
  file: string,
  link?: string,
): LinkNameState {
  const text = newOwnFiles.get(file) ?? ownTextOf(file, textAround(disk, file));
  return { ...place, kind: "own", file, imports: importsIn(file, text), link };
}

/** `undefined` for a link that must give way to ours. */
async function linkState(
  search: LinkNameQuery,
  places: readonly NameLocation[],
  place: NameLocation,
  link: OwnLink,
): Promise<LinkNameState | undefined> {
  const { disk, newOwnFiles } = search;
  const { chain, value, leavesProject } = link;
  if (chain.includes(place.path)) return undefined;
  const names = chain.filter((next) => places.some(({ path }) => path === next));
  for (const next of names) {
    if (newOwnFiles.has(next)) return ownFileState(search, place, next, value);
    if (!(await isTheProjects(search, next))) return { ...place, kind: "alias" };
  }
  const end = leavesProject ? undefined : chain.at(-1);
  if (end !== undefined && disk.at(end).kind === "file" && servesOnlyAgents(search, end)) {
    return ownFileState(search, place, end, value);
  }
  // A link through another name follows that name to wherever it will lead.
  return names.length > 0 ? { ...place, kind: "alias" } : undefined;
}

export async function inspectLinkNames(search: LinkNameQuery): Promise<InspectedLinkNames> {
  const { follow, target, names, newOwnFiles } = search;
  const places = names.map((name) => ({ name, path: locateName(search, name) }));
  const replacedLinks: ReplacedLink[] = [];

  async function nameStateOf(place: NameLocation): Promise<LinkNameState> {
    const { name, path } = place;
    if (newOwnFiles.has(path)) return ownFileState(search, place, path);
    const free: LinkNameState = { kind: "free", name, path: joinPath(target, name) };
    if (!(await isTheProjects(search, path))) return free;
    const link = await follow(path);
    const nameState = link ? await linkState(search, places, place, link) : ownFileState(search, place, path);
    if (nameState || !link) return nameState ?? free;
    if (path === free.path) replacedLinks.push({ ...place, ...link });
    // A link in another letter case stays, and leaves no room for ours.
    return path !== free.path && parentOf(path) === parentOf(free.path) ? { ...place, kind: "alias" } : free;
  }

  const nameStates: LinkNameState[] = [];
  for (const place of places) nameStates.push(await nameStateOf(place));
  return { nameStates, replacedLinks };
}
