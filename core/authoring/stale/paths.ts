/**
 * Paths, links and imports that lead nowhere. People write a path from the root, from the text's folder or from a
 * folder that the section is about, so one counts as present if any path of the repo ends with it.
 */
import fs from "node:fs";
import { posix } from "node:path";
import { readIfPresent } from "../../base/files.js";
import { chainTo, depthOf, isWithin, nameOf, parentOf, pathFault, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { formatReference, resolveDestination } from "../../formats/markdown/destination.js";
import { CONTEXTS_FOLDER } from "../../install/disk/layout.js";
import { createRuleFinder } from "../../sources/git/ignored.js";
import { followsImports } from "../../tools/instruction-names.js";
import { foldersOf } from "../folders.js";
import type { LinkMention, PathMention } from "./mentions.js";
import { findRemovedPaths, type RemovedPaths } from "./removed-paths.js";
import { keepStale, type Mentioned, type Repo, type Suspect } from "./suspect.js";

type Named = Mentioned<PathMention | LinkMention>;

interface Tree {
  has(path: string): boolean;
  readonly folders: ReadonlySet<string>;
  /** The files and folders that have this last segment. */
  named(name: string): readonly string[];
}

interface Missing extends Named {
  /** As written, without `./` or a final slash. */
  readonly tail: string;
  /** What it may mean from the root, the nearest first. */
  readonly candidates: readonly string[];
}

const BUILD_OUTPUT = /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|tmp|\.?venv|\.git|bazel-[^/]+)(?:\/|$)/;
/** A compiler finds such a name in any library on its include path. */
const INCLUDED_HEADER = /^[^/]+\/[^/]+\.h(?:pp)?$/;

const endsWith = (path: string, tail: string): boolean => `/${path}`.endsWith(`/${tail}`);

function openTree({ root, snapshot }: Repo): Tree {
  const folders = foldersOf(snapshot.paths);
  const all = new Set([...snapshot.paths, ...folders]);
  const byName = new Map<string, string[]>();
  for (const path of all) append(byName, nameOf(path), path);
  const modules = readIfPresent(`${root}/.gitmodules`)?.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm) ?? [];
  const unlisted = [CONTEXTS_FOLDER, ...Array.from(modules, ([, folder = ""]) => folder)];
  return {
    has: (path) => all.has(path) || unlisted.some((folder) => isWithin(folder, path)) || fs.existsSync(`${root}/${path}`),
    folders,
    named: (name) => byName.get(name) ?? [],
  };
}

/** What a path means from each of these folders, and from those above them. */
function candidatesOf(folders: readonly string[], written: string): string[] {
  const joined = folders.flatMap((folder) => chainTo(folder).reverse()).map((base) => posix.join(base, written).replace(/\/$/, ""));
  return [...new Set(joined)].filter((candidate) => !pathFault(candidate));
}

function asMissing(tree: Tree, { text, mention }: Named): Missing[] {
  const written = mention.kind === "path" ? mention.path : mention.reference.destination.replace(/[#?].*/, "");
  const exact = mention.kind === "link" ? resolveDestination(text.path, written)?.path : undefined;
  if (mention.kind === "link" && exact === undefined) return [];
  // A reader finds a link's file from the root too, but a tool resolves an import from the importing file alone.
  const isStrict = mention.kind === "link" && mention.reference.kind === "import" && followsImports(nameOf(text.path));
  const bases = isStrict ? [] : [parentOf(text.path), text.folder];
  const candidates = [...new Set([exact ?? [], candidatesOf(bases, written)].flat())];
  // An import in code leaves out the extension, or has that of the compiled file.
  const spellings = (path: string): string[] => [path, path.replace(/(?:\.js)?$/, ".ts")];
  if (candidates.length === 0 || candidates.flatMap(spellings).some(tree.has)) return [];
  return [{ text, mention, tail: written.replaceAll(/^(?:\.{0,2}\/)+|\/$/g, ""), candidates }];
}

const existsElsewhere = (tree: Tree, { tail }: Missing): boolean => tree.named(nameOf(tail)).some((path) => endsWith(path, tail));

/** The path that the mention meant, if history has it. */
function removedPathOf(tree: Tree, removed: RemovedPaths, missing: Missing): string | undefined {
  const { text, mention, tail, candidates } = missing;
  const gone = removed.named(nameOf(tail)).filter((path) => !tree.has(path));
  const exact = candidates.find((path) => gone.includes(path));
  if (mention.kind === "link") return exact;
  if (existsElsewhere(tree, missing)) return tail.includes("/") ? exact : undefined;
  if (exact !== undefined || text.origin?.isShared) return exact;
  const below = gone.filter((path) => isWithin(text.folder, path) && endsWith(path, tail));
  // A name that several files had is a kind of file, and not one of them.
  return below.length === 1 || tail.includes("/") ? below[0] : undefined;
}

/** Whether the wording and the folders that do exist leave no doubt that a path of this repo is meant. */
function isCertain(tree: Tree, missing: Missing, wasRemoved: boolean): boolean {
  const { text, mention, tail, candidates } = missing;
  if (!mention.isClaim || BUILD_OUTPUT.test(tail)) return false;
  const isShared = text.origin?.isShared ?? false;
  if (mention.kind === "link") return wasRemoved || (!isShared && (!mention.reference.destination.startsWith("/") || tail.endsWith(".md")));
  if (existsElsewhere(tree, missing) || !tail.includes("/")) return false;
  if (wasRemoved) return true;
  if (mention.path.startsWith("/") || !/\.[a-z]\w{0,4}$|\/$/.test(mention.path) || (isShared && text.isItem)) return false;
  if (INCLUDED_HEADER.test(tail)) return false;
  // Most repos have a `src`, so a shared text must be right about more than that.
  const isSpecific = (folder: string): boolean => !isShared || depthOf(folder) > 1 || (text.folder !== "." && isWithin(text.folder, folder));
  return candidates.map(parentOf).some((folder) => tree.folders.has(folder) && isSpecific(folder));
}

/** The new path, written from the same folder as the old one if it still lies there. */
function replacementOf({ text, mention, tail }: Missing, from: string, to: string): string | undefined {
  if (mention.kind === "link") {
    const { destination } = mention.reference;
    const relative = relativePath(parentOf(text.path), to);
    const path = destination.startsWith("/") ? `/${to}` : destination.startsWith("./") && !relative.startsWith("../") ? `./${relative}` : relative;
    return formatReference(mention.reference, { path, suffix: /\/?(?:[#?].*)?$/.exec(destination)?.[0] ?? "" });
  }
  const base = from.slice(0, -tail.length);
  const written = text.text.slice(mention.start, mention.end);
  const renamed = to.startsWith(base) ? mention.path.replace(tail, () => to.slice(base.length)) : to + (written.endsWith("/") ? "/" : "");
  // An entry of a drawing shows only its last segment, so it can follow only a rename within its folder.
  const hidden = mention.path.slice(0, mention.path.length - written.length);
  return renamed.startsWith(hidden) && !/\s/.test(renamed) ? renamed.slice(hidden.length) : undefined;
}

async function withoutIgnored<T extends Missing & Suspect>({ checkout }: Repo, all: readonly T[]): Promise<T[]> {
  if (!checkout) return [...all];
  const findRule = createRuleFinder(checkout);
  const kept: T[] = [];
  for (const missing of all) {
    const { text, mention, removal, candidates } = missing;
    // Not every candidate counts, since many repos ignore most of the folder that holds their skills.
    const likely = mention.kind === "path" ? candidatesOf([text.folder], mention.path) : candidates.slice(0, 1);
    const rules = await Promise.all((removal ? [removal.from] : likely).flatMap((path) => [path, `${path}/`]).map(findRule));
    if (!rules.some(Boolean)) kept.push(missing);
  }
  return kept;
}

export async function findStalePaths(repo: Repo, named: readonly Named[]): Promise<Suspect[]> {
  const tree = openTree(repo);
  const missing = named.flatMap((one) => asMissing(tree, one));
  if (missing.length === 0) return [];
  const removed = await findRemovedPaths(repo);
  const suspects = missing.flatMap((one) => {
    const from = removedPathOf(tree, removed, one);
    const suspect = { ...one, isCertain: isCertain(tree, one, from !== undefined), removal: from === undefined ? undefined : removed.removalOf(from) };
    const written = one.mention.kind === "path" ? one.mention.path : one.mention.reference.destination;
    return suspect.isCertain || from ? { ...suspect, message: `\`${written}\` does not exist` } : [];
  });
  const stale = await withoutIgnored(repo, await keepStale(repo.history, suspects));
  const renames = await removed.followRenames(stale.flatMap(({ removal }) => removal?.from ?? []), tree.has);
  return stale.map((suspect) => {
    const { removal } = suspect;
    const to = removal && renames.get(removal.from);
    return removal && to ? { ...suspect, removal: { ...removal, to }, replacement: replacementOf(suspect, removal.from, to) } : suspect;
  });
}
