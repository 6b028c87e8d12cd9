/** Where a repo keeps its items. Paths alone decide this, beside the few manifests that name plugins. */
import picomatch from "picomatch";
import { ContextsError } from "../../base/error.js";
import { valueAt } from "../../base/jsonc.js";
import { chainTo, isWithin, joinPath, nameOf, normalizePath, parentOf, pathFault } from "../../base/paths.js";
import { isObject, listOf } from "../../base/records.js";
import { decodeText } from "../../base/text.js";
import { NODE_FILE } from "../tree/tree.js";
import { type Fields, invalidItem } from "./frontmatter.js";
import { fromFolder, type ItemSource, pathsBelow } from "./item-files.js";
import { ITEM_KINDS, type ItemKind, type ItemPatterns } from "./item-id.js";

/** A file that defines an item or, for servers, several. */
export interface Definition {
  readonly kind: ItemKind;
  readonly path: string;
  /** The root of the plugin or package that it belongs to. */
  readonly root: string;
  readonly plugin?: string;
  /** Its place alone does not show that it is an item. */
  readonly isGuess?: boolean;
  /** Of two definitions of one name, the one with the higher rank replaces the other. */
  readonly rank?: number;
}

export const SKILL_FILE = "SKILL.md";
export const GEMINI_EXTENSION = "gemini-extension.json";
export const APM_MANIFEST = "apm.yml";
const MARKETPLACE = ".claude-plugin/marketplace.json";
const PLUGIN = ".claude-plugin/plugin.json";

const DEFINING_FILE: Readonly<Record<ItemKind, RegExp>> = {
  skill: /(?:^|\/)SKILL\.md$/,
  rule: /\.mdc?$/,
  command: /\.(?:md|toml)$/,
  subagent: /\.md$/,
  mcp: /\.jsonc?$/,
  hook: /\.jsonc?$/,
};
const USUAL_PLACES: Readonly<Record<ItemKind, readonly string[]>> = {
  skill: ["skills"],
  rule: ["rules", "instructions"],
  command: ["commands", "prompts"],
  subagent: ["agents", "subagents"],
  mcp: ["mcp.json", "mcp.jsonc"],
  hook: ["hooks/hooks.json", "hooks.json", "hooks.jsonc"],
};
/** The keys under which a plugin's manifest, or its entry in a marketplace, names other places. */
const PLUGIN_KEYS: Readonly<Partial<Record<ItemKind, string>>> = {
  skill: "skills",
  command: "commands",
  subagent: "agents",
  mcp: "mcpServers",
  hook: "hooks",
};
/** Folders whose files serve the repo's own development. */
const NOT_ON_OFFER = /(?:^|\/)(?:_?templates?|tests?|__tests__|fixtures|testdata|examples?|node_modules)\//i;
const ABOUT_THE_FOLDER = /^(?:readme|license|changelog|contributing|agents|claude|gemini)\.md$/i;

export function readJson({ source, snapshot }: ItemSource, path: string): Fields {
  const file = `${source}:${path}`;
  try {
    return valueAt({ path: file, text: decodeText(file, snapshot.read(path)) }, []) as Fields;
  } catch (error) {
    const [problem] = error instanceof ContextsError ? error.problems : [];
    throw problem ? invalidItem(file, problem.line, problem.message) : error;
  }
}

/** A skill inside another is one of that skill's files, and so is whatever else lies there. */
function outsideSkills({ snapshot }: ItemSource, paths: readonly string[], from: string): string[] {
  const isSkill = (folder: string): boolean => isWithin(from, folder) && snapshot.has(joinPath(folder, SKILL_FILE));
  return paths.filter((path) => {
    const own = nameOf(path) === SKILL_FILE ? parentOf(path) : undefined;
    return !chainTo(parentOf(path)).some((above) => above !== own && isSkill(above));
  });
}

/** The file at a place, or the files of this kind below it. */
function definitionsAt(from: ItemSource, kind: ItemKind, place: string): string[] {
  if (from.snapshot.has(place)) return [place];
  const below = pathsBelow(from.snapshot, place).filter(
    (path) => DEFINING_FILE[kind].test(path) && !ABOUT_THE_FOLDER.test(nameOf(path)) && !path.includes("node_modules/"),
  );
  // A tree may give a folder of items its owners.
  return outsideSkills(from, below, place).filter((path) => nameOf(path) !== NODE_FILE);
}

/** Skills in no usual place: the source is a folder of skills, or keeps them by topic. */
function looseSkills(from: ItemSource, root: string): string[] {
  return definitionsAt(from, "skill", root).filter((path) => {
    const inside = fromFolder(root, path);
    return !NOT_ON_OFFER.test(inside) && !/(?:^|\/)\./.test(inside);
  });
}

function pluginDefinitions(from: ItemSource, root: string, entry: Fields | undefined): Definition[] {
  const { snapshot } = from;
  const at = (path: string): string => joinPath(root, normalizePath(path));
  const manifest = snapshot.has(at(PLUGIN)) ? readJson(from, at(PLUGIN)) : undefined;
  const name = entry?.name ?? manifest?.name;
  const plugin = typeof name === "string" ? name : undefined;
  const isPackage = Boolean(entry ?? manifest) || snapshot.has(at(GEMINI_EXTENSION));
  if (snapshot.has(at(SKILL_FILE)) && !isPackage) return [{ kind: "skill", path: at(SKILL_FILE), root, plugin }];

  const base = [".apm", ".rulesync"].find((folder) => !isPackage && pathsBelow(snapshot, at(folder)).length > 0);
  // An entry that lists its own parts shares its folder with other entries, and takes nothing else from it.
  const isListed = entry?.strict === false && Object.values(PLUGIN_KEYS).some((key) => key in entry);
  const alsoAt: Partial<Record<ItemKind, string[]>> = {
    mcp: [
      ...(isPackage || base ? [`${base ?? "."}/.mcp.json`] : []),
      APM_MANIFEST,
      ...(manifest ? [] : [GEMINI_EXTENSION]),
    ],
    hook: base === ".apm" ? [".apm/hooks"] : [],
  };
  return ITEM_KINDS.flatMap((kind) => {
    const key = PLUGIN_KEYS[kind] ?? "";
    const named = [entry?.[key], manifest?.[key]].flatMap(listOf).filter((path) => typeof path === "string");
    const usual = isListed
      ? []
      : [...USUAL_PLACES[kind].map((place) => `${base ?? "."}/${place}`), ...(alsoAt[kind] ?? [])];
    const inline = isObject(manifest?.[key]) && (kind === "mcp" || kind === "hook") ? [PLUGIN] : [];
    const found = [...usual, ...named, ...inline].flatMap((place) => definitionsAt(from, kind, at(place)));
    const paths = kind === "skill" && found.length === 0 && !isListed && !base ? looseSkills(from, root) : found;
    const isGuess = !isPackage && !base && kind !== "skill";
    return [...new Set(paths)].map((path) => ({ kind, path, root, plugin, isGuess }));
  });
}

/** The entries of the source's marketplace. `undefined` if it is none. */
export async function readMarketplace(from: ItemSource): Promise<Fields[] | undefined> {
  if (!from.snapshot.has(MARKETPLACE)) return undefined;
  await from.snapshot.load([MARKETPLACE]);
  const { plugins, metadata } = readJson(from, MARKETPLACE);
  const base = isObject(metadata) && typeof metadata.pluginRoot === "string" ? metadata.pluginRoot : ".";
  const entries = listOf<unknown>(plugins).filter(isObject);
  return entries.map((entry) => {
    if (typeof entry.source !== "string") return entry;
    const folder = normalizePath(entry.source.startsWith(".") ? entry.source : `${base}/${entry.source}`);
    const fault = pathFault(folder);
    if (fault) throw invalidItem(`${from.source}:${MARKETPLACE}`, undefined, `\`${entry.source}\` ${fault}`);
    return { ...entry, source: folder };
  });
}

/** A repo that has no manifest of ours, as it stands. */
export async function findDefinitions(from: ItemSource): Promise<Definition[]> {
  const entries = (await readMarketplace(from))?.filter(({ source }) => typeof source === "string");
  const roots = entries?.map((entry) => ({ root: entry.source as string, entry })) ?? [{ root: ".", entry: undefined }];
  await from.snapshot.load(roots.map(({ root }) => joinPath(root, PLUGIN)));
  const definitions = roots.flatMap(({ root, entry }) => pluginDefinitions(from, root, entry));
  if (!entries) return definitions;
  // A marketplace may lag behind the folder of skills beside it.
  const listed = new Set(definitions.map(({ path }) => path));
  const unlisted = definitionsAt(from, "skill", "skills").filter((path) => !listed.has(path));
  return [...definitions, ...unlisted.map((path): Definition => ({ kind: "skill", path, root: "." }))];
}

/** What a `contexts.yml` names. A later section outranks an earlier one. */
export function declaredDefinitions(from: ItemSource, sections: readonly ItemPatterns[]): Definition[] {
  const { source, snapshot } = from;
  return sections.flatMap((section, rank) =>
    ITEM_KINDS.flatMap((kind) =>
      (section[kind] ?? []).flatMap((pattern) => {
        const { isGlob, base } = picomatch.scan(pattern);
        const matches = isGlob && picomatch(pattern, { dot: true });
        const paths = matches
          ? definitionsAt(from, kind, base || ".").filter((path) => matches(path) || matches(parentOf(path)))
          : definitionsAt(from, kind, snapshot.has(pattern) && kind === "skill" ? parentOf(pattern) : pattern);
        if (paths.length > 0 || isGlob) return paths.map((path) => ({ kind, path, root: ".", rank }));
        throw invalidItem(`${source}:contexts.yml`, undefined, `there is no ${kind} at \`${pattern}\``);
      }),
    ),
  );
}
