/** Where a repo keeps its items. Paths alone decide this, beside the few manifests that name plugins. */
import picomatch from "picomatch";
import { ContextsError } from "../../base/error.js";
import { joinPath, nameOf, normalizePath, parentOf } from "../../base/paths.js";
import { isObject, listOf } from "../../base/records.js";
import { type Fields, invalidItem, textField } from "./frontmatter.js";
import { fromFolder, type ItemSource, pathsBelow } from "./item-files.js";
import { ITEM_KINDS, type ItemKind, type ItemPatterns } from "./item-id.js";
import { APM_MANIFEST, GEMINI_EXTENSION, type ListedPlugin, MARKETPLACE, PLUGIN, readFields } from "./manifests.js";
import {
  APM_PARTS,
  askedVariables,
  EXTENSION_PARTS,
  type Omission,
  omissionsOfListed,
  omittedParts,
  PLUGIN_PARTS,
  RULESYNC_PARTS,
} from "./omissions.js";
import { definingFiles, linkedFolder, mayLinkFolder, realPlace, SKILL_FILE } from "./places.js";

/** A file that defines an item or, for servers, several. */
export interface Definition {
  readonly kind: ItemKind;
  readonly path: string;
  /** The root of the plugin or package that it belongs to. */
  readonly root: string;
  readonly plugin?: string;
  /** The part of a manifest that holds it, where it has no file of its own. */
  readonly inline?: Fields;
  /** Its place alone does not show that it is an item. */
  readonly isGuess?: boolean;
  /** It is the context file of a Gemini extension. */
  readonly isContextFile?: boolean;
  /** What is wrong with the manifest of its plugin. */
  readonly fault?: ContextsError;
  /** Of two definitions of one name, the one with the higher rank replaces the other. */
  readonly rank?: number;
}

export interface Layout {
  readonly definitions: readonly Definition[];
  readonly omissions: readonly Omission[];
}

type Places = Readonly<Partial<Record<ItemKind, readonly string[]>>>;

const PLUGIN_PLACES: Places = {
  skill: ["skills"],
  command: ["commands"],
  subagent: ["agents"],
  mcp: [".mcp.json"],
  hook: ["hooks/hooks.json"],
};
/** The keys under which a plugin's manifest, or its entry in a marketplace, names other places. */
const PLUGIN_KEYS: Readonly<Partial<Record<ItemKind, string>>> = {
  skill: "skills",
  command: "commands",
  subagent: "agents",
  mcp: "mcpServers",
  hook: "hooks",
};
/** In `.apm/`, in `.rulesync/`, in a tool's own folder, and in a repo that is a collection. */
const USUAL_PLACES: Places = {
  skill: ["skills"],
  rule: ["rules", "instructions"],
  command: ["commands", "prompts"],
  subagent: ["agents", "subagents", "chatmodes"],
  mcp: ["mcp.json", "mcp.jsonc", "mcps", "settings.json"],
  hook: ["hooks", "hooks.json", "hooks.jsonc", "settings.json"],
};
/** Folders whose files serve the repo's own development. */
const NOT_ON_OFFER = /(?:^|\/)(?:\.[^/]+|_?templates?|tests?|__tests__|fixtures|testdata|examples?)\//i;
/** A repo with one of these is a program, and the settings at its root are for those who work on it. */
const BUILD_FILES = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];

const merge = (layouts: readonly Layout[]): Layout => ({
  definitions: layouts.flatMap(({ definitions }) => definitions),
  omissions: layouts.flatMap(({ omissions }) => omissions),
});

function sayLeftOut(name: string, parts: readonly string[]): string[] {
  return parts.length > 0 ? [`\`${name}\` comes without its ${parts.join(", its ")}`] : [];
}

/** A file may be there in two formats, of which the tools that know both prefer one. */
function withoutDoubles(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => {
    const preferred = path.replace(/\.toml$/, ".md").replace(/\.json$/, ".jsonc");
    return preferred === path || !all.has(preferred);
  });
}

function definitionsAt({ snapshot }: ItemSource, root: string, places: Places, base = root): Definition[] {
  return ITEM_KINDS.flatMap((kind) => {
    const paths = (places[kind] ?? []).flatMap((place) =>
      definingFiles(snapshot, kind, joinPath(base, normalizePath(place))),
    );
    const offered = withoutDoubles(paths).filter((path) => !/(?:^|\/)_templates?\//.test(fromFolder(base, path)));
    return offered.map((path) => ({ kind, path, root }));
  });
}

/** Where a plugin's parts are, by the rules of Claude Code. */
function placesOfPlugin(root: string, manifest: Fields, entry: Fields): Places {
  const listsParts = Object.values(PLUGIN_KEYS).some((key) => key in entry);
  const places = Object.entries(PLUGIN_KEYS).map(([kind, key]) => {
    const named = [entry[key], manifest[key]].flatMap(listOf).filter((path) => typeof path === "string");
    const isReplaced =
      (entry.strict === false && listsParts) ||
      (["commands", "agents"].includes(key) && key in manifest) ||
      // Entries at the root of a marketplace share one folder of skills.
      (key === "skills" && root === "." && key in entry);
    return [kind, [...(isReplaced ? [] : (PLUGIN_PLACES[kind as ItemKind] ?? [])), ...named]];
  });
  return Object.fromEntries(places);
}

function inlineDefinitions(root: string, path: string, fields: Fields): Definition[] {
  return (["mcp", "hook"] as const).flatMap((kind) => {
    const key = PLUGIN_KEYS[kind] as string;
    const values = listOf<unknown>(fields[key]).filter(isObject);
    return values.map((value) => ({ kind, path, root, inline: { [key]: value } }));
  });
}

function contextFiles({ snapshot }: ItemSource, root: string, extension: Fields): Definition[] {
  const names = listOf<unknown>(extension.contextFileName ?? "GEMINI.md").flatMap((name) => textField(name) ?? []);
  const paths = names.map((name) => joinPath(root, normalizePath(name))).filter((path) => snapshot.has(path));
  return paths.map((path) => ({ kind: "rule", path, root, isContextFile: true }));
}

/** A Claude plugin, a Gemini extension, or one folder that is both. */
function pluginLayout(from: ItemSource, root: string, listed?: ListedPlugin): Layout {
  const at = (path: string): string => joinPath(root, path);
  let fault: ContextsError | undefined;
  const [manifest, extension] = [PLUGIN, GEMINI_EXTENSION].map((path) => {
    try {
      return from.snapshot.has(at(path)) ? readFields(from, at(path)) : undefined;
    } catch (error) {
      // In a marketplace, it stops only those who select something of this plugin.
      if (!listed || !(error instanceof ContextsError)) throw error;
      fault = error;
      return undefined;
    }
  });
  const entry = listed?.entry ?? {};
  const plugin = listed?.name ?? textField(manifest?.name ?? extension?.name);
  const isForClaude = Boolean(listed ?? manifest);
  const places = isForClaude ? placesOfPlugin(root, manifest ?? {}, entry) : { ...PLUGIN_PLACES, mcp: [] };
  const rule = from.snapshot.has(at(".cursor-plugin/plugin.json")) ? ["rules"] : [];
  const found = [
    ...definitionsAt(from, root, { ...places, rule }),
    ...inlineDefinitions(root, at(PLUGIN), manifest ?? {}),
    ...inlineDefinitions(root, MARKETPLACE, entry),
  ];
  const lacks = (kind: ItemKind): boolean => !found.some((definition) => definition.kind === kind);
  if (lacks("skill")) found.push(...definitionsAt(from, root, { skill: [SKILL_FILE] }));
  if (extension) found.push(...contextFiles(from, root, extension));
  if (extension?.mcpServers && lacks("mcp")) found.push({ kind: "mcp", path: at(GEMINI_EXTENSION), root });

  const name = plugin ?? from.source;
  const messages = [
    ...sayLeftOut(name, [
      ...(isForClaude ? omittedParts(from, root, { ...manifest, ...entry }, PLUGIN_PARTS) : []),
      ...(extension ? omittedParts(from, root, extension, EXTENSION_PARTS) : []),
    ]),
    ...askedVariables(name, extension ?? {}),
    ...(fault ? [fault.message] : []),
    ...(pathsBelow(from.snapshot, root).length === 0
      ? [`\`${name}\` is left out: there is no folder \`${root}\``]
      : []),
  ];
  return {
    definitions: found.map((definition) => ({ ...definition, plugin, fault })),
    omissions: messages.map((message) => ({ message, plugin })),
  };
}

function marketplaceLayout(from: ItemSource, listed: readonly ListedPlugin[]): Layout {
  const plugins = merge(
    listed.flatMap((plugin) =>
      "folder" in plugin.location ? pluginLayout(from, realPlace(from.snapshot, plugin.location.folder), plugin) : [],
    ),
  );
  // A marketplace may lag behind the folder of skills beside it.
  const paths = new Set(plugins.definitions.map(({ path }) => path));
  const unlisted = definitionsAt(from, ".", { skill: ["skills"] }).filter(({ path }) => !paths.has(path));
  return { ...plugins, definitions: [...plugins.definitions, ...unlisted] };
}

function layoutOf(definitions: readonly Definition[], messages: readonly string[]): Layout {
  return { definitions, omissions: messages.map((message) => ({ message })) };
}

function apmLayout(from: ItemSource): Layout {
  const manifest = from.snapshot.has(APM_MANIFEST) ? readFields(from, APM_MANIFEST) : {};
  const own = definitionsAt(from, ".", USUAL_PLACES, ".apm");
  const has = (kind: ItemKind): boolean => own.some((definition) => definition.kind === kind);
  const beside = definitionsAt(from, ".", {
    skill: has("skill") ? [] : [from.snapshot.has(SKILL_FILE) ? SKILL_FILE : "skills"],
    hook: has("hook") ? [] : ["hooks"],
    mcp: [APM_MANIFEST, ".apm/.mcp.json"],
  });
  return layoutOf([...own, ...beside], sayLeftOut(from.source, omittedParts(from, ".", manifest, APM_PARTS)));
}

function rulesyncLayout(from: ItemSource): Layout {
  const places = { ...USUAL_PLACES, mcp: ["mcp.json", "mcp.jsonc", ".mcp.json"], hook: ["hooks.json", "hooks.jsonc"] };
  const parts = omittedParts(from, ".rulesync", {}, RULESYNC_PARTS);
  return layoutOf(definitionsAt(from, ".", places, ".rulesync"), sayLeftOut(from.source, parts));
}

/** A folder with no manifest at all: a collection, or a tool's own folder such as `.claude`. */
function plainLayout(from: ItemSource): Layout {
  const { snapshot, source } = from;
  const isProgram = BUILD_FILES.some((file) => snapshot.has(file));
  const usual = definitionsAt(from, ".", USUAL_PLACES).filter(({ kind, path }) => {
    if (kind !== "mcp" && kind !== "hook") return true;
    return parentOf(path) === "." ? !isProgram : !isProgram || /^(?:hooks|mcp)\.jsonc?$/.test(nameOf(path));
  });
  // Skills in no usual place: the source is a folder of skills, or keeps them by topic.
  const loose = usual.some(({ kind }) => kind === "skill")
    ? []
    : definitionsAt(from, ".", { skill: ["."] }).filter(({ path }) => !NOT_ON_OFFER.test(path));
  const definitions = [...loose, ...usual].map((one) => ({ ...one, isGuess: one.kind !== "skill" }));
  return layoutOf(definitions, isProgram ? [] : sayLeftOut(source, omittedParts(from, ".", {}, RULESYNC_PARTS)));
}

function rootLayout(from: ItemSource, listed: readonly ListedPlugin[]): Layout {
  const { snapshot, source } = from;
  const hasFolder = (folder: string): boolean => pathsBelow(snapshot, folder).length > 0;
  if (snapshot.has(MARKETPLACE)) return marketplaceLayout(from, listed);
  if (snapshot.has(PLUGIN) || snapshot.has(GEMINI_EXTENSION)) return pluginLayout(from, ".");
  if (snapshot.has(SKILL_FILE) && !hasFolder(".apm"))
    return layoutOf([{ kind: "skill", path: SKILL_FILE, root: "." }], []);
  if (hasFolder(".apm")) return apmLayout(from);
  const servers = layoutOf(definitionsAt(from, ".", { mcp: [APM_MANIFEST] }), []);
  if (!hasFolder(".rulesync")) return merge([plainLayout(from), servers]);
  if (definingFiles(snapshot, "skill", "skills").length === 0) return rulesyncLayout(from);
  const note = `\`${source}\` offers \`skills/\`; to take its own set-up instead, add it with \`--path .rulesync\``;
  return merge([plainLayout(from), layoutOf([], [note])]);
}

/** Symlinks in the place of a skill or of `skills/`, which lead to no folder of the source. */
export function strayLinks({ snapshot }: ItemSource): string[] {
  return snapshot.paths.filter(
    (path) =>
      /^(?:[^.][^/]*\/)*skills(?:\/[^/.]+)?$/.test(path) &&
      mayLinkFolder(snapshot, path) &&
      linkedFolder(snapshot, path) === undefined,
  );
}

/** A repo that has no manifest of ours, as it stands. */
export async function findLayout(from: ItemSource, listed: readonly ListedPlugin[]): Promise<Layout> {
  const { snapshot } = from;
  const folders = listed.flatMap(({ location }) => ("folder" in location ? realPlace(snapshot, location.folder) : []));
  await snapshot.load([".", ...folders].flatMap((root) => [joinPath(root, PLUGIN), joinPath(root, GEMINI_EXTENSION)]));
  return merge([rootLayout(from, listed), { definitions: [], omissions: listed.flatMap(omissionsOfListed) }]);
}

/** What a `contexts.yml` names. A later section outranks an earlier one. */
export function declaredDefinitions(from: ItemSource, sections: readonly ItemPatterns[]): Definition[] {
  const { source, snapshot } = from;
  function filesFor(kind: ItemKind, pattern: string): string[] {
    const { isGlob, base } = picomatch.scan(pattern);
    if (!isGlob) {
      const paths = definingFiles(snapshot, kind, pattern);
      if (paths.length > 0) return paths;
      throw invalidItem(`${source}:contexts.yml`, undefined, `there is no ${kind} at \`${pattern}\``);
    }
    const folder = realPlace(snapshot, normalizePath(base));
    const isMatch = picomatch(pattern, { dot: true });
    const matches = (path: string): boolean => isMatch(joinPath(normalizePath(base), fromFolder(folder, path)));
    const links = pathsBelow(snapshot, folder).filter((path) => linkedFolder(snapshot, path) !== undefined);
    const linked = links.filter((path) => matches(path) || matches(`${path}/${SKILL_FILE}`));
    const below = new Set(pathsBelow(snapshot, folder));
    return [
      ...definingFiles(snapshot, kind, folder).filter(
        (path) => below.has(path) && (matches(path) || matches(parentOf(path))),
      ),
      ...linked.flatMap((link) => definingFiles(snapshot, kind, link)),
    ];
  }
  return sections.flatMap((section, rank) =>
    ITEM_KINDS.flatMap((kind) =>
      (section[kind] ?? []).flatMap((pattern) =>
        filesFor(kind, pattern).map((path) => ({ kind, path, root: ".", rank })),
      ),
    ),
  );
}
