/** Where a Claude plugin, a marketplace and a Gemini extension keep their items. */
import { ContextsError } from "../../base/error.js";
import { joinPath, normalizePath } from "../../base/paths.js";
import { isObject, listOf } from "../../base/records.js";
import { type Definition, definitionsAt, type Layout, merge, type Places } from "./definitions.js";
import { type Fields, textField } from "./frontmatter.js";
import { type ItemSource, pathsBelow } from "./item-files.js";
import type { ItemKind } from "./item-id.js";
import { GEMINI_EXTENSION, type ListedPlugin, MARKETPLACE, PLUGIN, readFields } from "./manifests.js";
import { askedVariables, EXTENSION_PARTS, omittedParts, PLUGIN_PARTS, sayLeftOut } from "./omissions.js";
import { realPlace, SKILL_FILE } from "./places.js";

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
export function pluginLayout(from: ItemSource, root: string, listed?: ListedPlugin): Layout {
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
  const found = [
    ...definitionsAt(from, root, { ...places, rule: ["rules"] }),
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

export function marketplaceLayout(from: ItemSource, listed: readonly ListedPlugin[]): Layout {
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
