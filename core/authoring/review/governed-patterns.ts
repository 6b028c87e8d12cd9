/**
 * Which nodes govern which code, judged from patterns alone, since a source does not know its projects' folders.
 * Where two globs might meet, they are taken to.
 */
import { lookupBy } from "../../base/lookup.js";
import { chainTo, normalizePath } from "../../base/paths.js";
import { isFileGlob, matchesGlob } from "../../contracts/context/governance.js";
import { DEFAULT_TAG } from "../../formats/manifest/manifest.js";
import type { TreeNode } from "../../formats/tree/tree.js";
import { folderPattern, isGlob } from "../../install/resolve/folders.js";
import type { SourceVersion } from "./source-version.js";

/** An entry of a node's `paths:`, or a mapping of the manifest to a node. */
export interface GovernedPattern {
  readonly pattern: string;
  readonly node: TreeNode;
  /** The file that holds the pattern. */
  readonly file: string;
  /** Tells it from the other patterns of that file. */
  readonly key: string;
}

export function governedPatternsOf({ nodes, manifest, manifestFile }: SourceVersion): GovernedPattern[] {
  const written = [...nodes.values()].flatMap((node) =>
    node.paths
      .map((entry) => normalizePath(entry.replace(/^\//, "")))
      .map((pattern) => ({ pattern, node, file: node.path, key: pattern })),
  );
  const mapped = [[DEFAULT_TAG, manifest.mappings] as const, ...Object.entries(manifest.tags)].flatMap(
    ([tag, section]) =>
      Object.entries(section).flatMap(([pattern, { files }]) =>
        files
          .flatMap((path) => nodes.get(path) ?? [])
          .map((node) => ({ pattern, node, file: manifestFile, key: [tag, pattern, node.path].join("\0") })),
      ),
  );
  return [...written, ...mapped];
}

function segmentsOf(pattern: string): string[] {
  const folder = folderPattern(pattern);
  return folder === "." ? [] : folder.split("/");
}

function mayMeet(a: string, b: string): boolean {
  if (isGlob(a)) return isGlob(b) || matchesGlob(a, b);
  return isGlob(b) ? matchesGlob(b, a) : a === b;
}

/** `**` and braces can stand for any number of folders. */
const isOpenEnded = (segment: string): boolean => segment.includes("**") || /\{[^}]*$/.test(segment);

function mayEnclose([above, ...outer]: readonly string[], [below, ...inner]: readonly string[]): boolean {
  if (above === undefined || below === undefined) return above === undefined;
  return isOpenEnded(above) || isOpenEnded(below) || (mayMeet(above, below) && mayEnclose(outer, inner));
}

function surelyEncloses(outer: readonly string[], inner: readonly string[]): boolean {
  return outer.every((above, index) => {
    const below = inner[index];
    return below !== undefined && (above === below || (!isGlob(below) && mayMeet(above, below)));
  });
}

const isPlain = (segment: string): boolean => !isGlob(segment) && !isOpenEnded(segment);

/** The folder that a pattern names before its first glob. */
function stemOf(pattern: string): string {
  const segments = segmentsOf(pattern);
  const end = segments.findIndex((segment) => !isPlain(segment));
  return (end < 0 ? segments : segments.slice(0, end)).join("/") || ".";
}

/** A pattern is indexed under its stem, and as `folder/**` under each folder on the way there. */
const indexedUnder = lookupBy<GovernedPattern>(({ pattern }) => {
  const stem = stemOf(pattern);
  return [stem, ...chainTo(stem).map((folder) => `${folder}/**`)];
});

/** The nodes that decide for some of the code that `pattern` would decide for. The deepest pattern wins. */
export function overlappingGovernors(governedPatterns: readonly GovernedPattern[], pattern: string): TreeNode[] {
  const inner = segmentsOf(pattern);
  const stem = stemOf(pattern);
  const around = indexedUnder(governedPatterns, [...chainTo(stem), ...(inner.every(isPlain) ? [] : [`${stem}/**`])])
    .map((governed) => ({ ...governed, outer: segmentsOf(governed.pattern) }))
    .filter(({ outer }) => mayEnclose(outer, inner));
  const floor = around
    .filter((governed) => !isFileGlob(governed.pattern) && surelyEncloses(governed.outer, inner))
    .reduce((deepest, { outer }) => Math.max(deepest, outer.length), 0);
  const deciding = around.filter(({ outer }) => outer.length >= floor || outer.some(isOpenEnded));
  return [...new Set(deciding.map(({ node }) => node))];
}
