/** Where a repo keeps its items. Paths alone decide this, beside the few manifests that name plugins. */
import picomatch from "picomatch";
import { joinPath, nameOf, normalizePath, parentOf } from "../../base/paths.js";
import { type Definition, definitionsAt, type Layout, merge, type Places } from "./definitions.js";
import { invalidItem } from "./frontmatter.js";
import { fromFolder, type ItemSource, pathsBelow } from "./item-files.js";
import { ITEM_KINDS, type ItemKind, type ItemPatterns } from "./item-id.js";
import { APM_MANIFEST, GEMINI_EXTENSION, type ListedPlugin, MARKETPLACE, PLUGIN, readFields } from "./manifests.js";
import { APM_PARTS, omissionsOfListed, omittedParts, RULESYNC_PARTS, sayLeftOut } from "./omissions.js";
import { definingFiles, linkedFolder, realPlace, SKILL_FILE } from "./places.js";
import { marketplaceLayout, pluginLayout } from "./plugin-layouts.js";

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
  if (snapshot.has(SKILL_FILE) && !hasFolder(".apm")) {
    return layoutOf([{ kind: "skill", path: SKILL_FILE, root: "." }], []);
  }
  if (hasFolder(".apm")) return apmLayout(from);
  const servers = layoutOf(definitionsAt(from, ".", { mcp: [APM_MANIFEST] }), []);
  if (!hasFolder(".rulesync")) return merge([plainLayout(from), servers]);
  if (definingFiles(snapshot, "skill", "skills").length === 0) return rulesyncLayout(from);
  const note = `\`${source}\` offers \`skills/\`; to take its own set-up instead, add it with \`--path .rulesync\``;
  return merge([plainLayout(from), layoutOf([], [note])]);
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
