/** What no agent may write, because its own instructions and limits are made of it. */

import { memoizeOn } from "../base/memoize.js";
import { escapeWildcards, isWithin, joinPath, nameOf } from "../base/paths.js";
import { HOME } from "../disk/layout.js";
import { folderInside } from "../disk/local-layer.js";
import { outputsOf } from "../disk/outputs.js";
import { HISTORY_NAME } from "../disk/project.js";
import { LOCK_NAME, type Lock, linkPaths, RENDERED_NAME } from "../lock/lock.js";
import { LOCAL, MANIFEST_NAMES } from "../manifest/manifest.js";
import { type Library, lineage } from "../select/library.js";
import { GUARDED } from "../tools/registry.js";
import { IGNORE_FILE } from "../tree/read.js";

export interface Guard {
  readonly kind: "installed" | "instructions" | "record" | "layer" | "node" | "spec" | "settings";
  /** In gitignore syntax. */
  readonly patterns: readonly string[];
  /** Single files, which may be thousands and are looked up without a pattern. */
  readonly files: readonly string[];
}

const DEFAULT_SPECS: readonly string[] = ["/specs/"];

const GIT_SETTINGS: readonly string[] = [".git", ".githooks/", ".husky/", "lefthook.yml", ".pre-commit-config.yaml"];

type Homes = ReadonlyMap<string, string | undefined>;

function filesIn(homes: Homes, files: readonly { source: string; path: string }[]): string[] {
  return files.flatMap(({ source, path }) => {
    const home = homes.get(source);
    return home ? joinPath(home, path) : [];
  });
}

/** The files of the project that sources inside it, and `local`, are rendered from. */
function layerFiles(homes: Homes, lock: Lock): string[] {
  const settings = [...homes.keys()].flatMap((source) =>
    [...MANIFEST_NAMES, IGNORE_FILE].map((path) => ({ source, path })),
  );
  const layers = [...lock.targets.values()].flatMap((target) => target.layers);
  return [...filesIn(homes, settings), ...filesIn(new Map(homes).set(LOCAL, "."), layers)];
}

/** The first guard that names a path says why it is closed. */
export function guardsOf(root: string, lock: Lock, library: Library, specs = DEFAULT_SPECS): Guard[] {
  const outputs = outputsOf(lock, "links").filter(({ target, path }) => target !== undefined && !isWithin(HOME, path));
  const installed = outputs.flatMap(({ kind, path }) =>
    kind === "block" || nameOf(path) === RENDERED_NAME ? [] : path,
  );
  const withBlock = outputs.flatMap(({ kind, path }) => (kind === "block" ? path : []));
  const governing = library.governors.flatMap(({ node }) => library.nodes.get(node) ?? []);
  const nodes = governing.flatMap((node) => [...lineage(library, node), node]);
  // Not `homeOf`: a `git init` in the folder must lift no guard.
  const homes = new Map([...lock.sources].map(([name, source]) => [name, folderInside(root, source.request, source)]));
  const distinct = (files: readonly string[]): string[] => [...new Set(files)].sort();
  return [
    { kind: "installed", patterns: [`/${HOME}/`, RENDERED_NAME], files: installed },
    { kind: "record", patterns: [LOCK_NAME, ...MANIFEST_NAMES, HISTORY_NAME], files: [] },
    { kind: "node", patterns: [], files: distinct(filesIn(homes, nodes)) },
    { kind: "layer", patterns: [], files: distinct(layerFiles(homes, lock)) },
    { kind: "instructions", patterns: GUARDED.instructions, files: distinct([...withBlock, ...linkPaths(lock)]) },
    { kind: "spec", patterns: specs, files: [] },
    { kind: "settings", patterns: [...GUARDED.settings, ...GIT_SETTINGS], files: [] },
  ];
}

/** A literal path in gitignore syntax. */
export function patternFor(path: string): string {
  const escaped = escapeWildcards(path).replace(/^[!#]/, "\\$&");
  return path.includes("/") ? escaped : `/${escaped}`;
}

/** A converted project may have a layer of one name in many folders, and the name stands for them all. */
const shortPatternFor = (file: string): string =>
  /(?:^|\/)\w+\.project\.md$/.test(file) ? nameOf(file) : patternFor(file);

/** The guards as a short list of patterns. */
export const guardPatterns = memoizeOn((guards: readonly Guard[]): readonly string[] => {
  const isCovered = (file: string): boolean =>
    GUARDED.instructions.includes(nameOf(file)) || MANIFEST_NAMES.includes(nameOf(file));
  return [
    ...new Set(
      guards.flatMap(({ patterns, files }) => [
        ...patterns,
        ...files.filter((file) => !isCovered(file)).map(shortPatternFor),
      ]),
    ),
  ];
});
