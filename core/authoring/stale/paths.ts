/**
 * Paths, links and imports that lead nowhere. People write a path from the root, from the text's folder or from a
 * folder that the section is about, so one counts as present if any path of the repo ends with it.
 */
import { posix } from "node:path";
import { chainTo, depthOf, isWithin, nameOf, parentOf, pathFault } from "../../base/paths.js";
import { resolveDestination } from "../../formats/markdown/destination.js";
import { createRuleFinder } from "../../sources/git/ignored.js";
import { followsImports } from "../../tools/instruction-names.js";
import { type LinkMention, type PathMention, tailOf } from "./mentions.js";
import { findPresentPaths, type PresentPaths } from "./present-paths.js";
import { findRemovedPaths, type RemovedPaths } from "./removed-paths.js";
import { replacementOf } from "./replacement.js";
import { keepStale, type Mentioned, type Repo, type Suspect } from "./suspect.js";

type Named = Mentioned<PathMention | LinkMention>;

interface Missing extends Named {
  /** As written, without `./` or a final slash. */
  readonly tail: string;
  /** What it may mean from the root, the nearest first. */
  readonly candidates: readonly string[];
}

const BUILD_OUTPUT = /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|tmp|\.?venv|\.git|bazel-[^/]+)(?:\/|$)/;
/** With neither an extension nor a final slash, it may be a branch, a package or a pair of words. */
const FILE_OR_FOLDER = /^[^/].*(?:\.[a-z]\w{0,4}|\/)$/;
/** A compiler finds such a name in any library on its include path. */
const INCLUDED_HEADER = /^[^/]+\/[^/]+\.h(?:pp)?$/;

const endsWith = (path: string, tail: string): boolean => `/${path}`.endsWith(`/${tail}`);

/** What a path means from each of these folders, and from those above them. */
function candidatesOf(folders: readonly string[], written: string): string[] {
  const joined = folders
    .flatMap((folder) => chainTo(folder).reverse())
    .map((base) => posix.join(base, written).replace(/\/$/, ""));
  return [...new Set(joined)].filter((candidate) => !pathFault(candidate));
}

function asMissing(present: PresentPaths, { text, mention }: Named): Missing[] {
  const written = mention.kind === "path" ? mention.path : mention.reference.destination.replace(/[#?].*/, "");
  const exact = mention.kind === "link" ? resolveDestination(text.path, written)?.path : undefined;
  if (mention.kind === "link" && exact === undefined) return [];
  // A reader finds a link's file from the root too, but a tool resolves an import from the importing file alone.
  const isStrict = mention.kind === "link" && mention.reference.kind === "import" && followsImports(nameOf(text.path));
  const bases = isStrict ? [] : [parentOf(text.path), text.folder];
  const candidates = [...new Set([exact ?? [], candidatesOf(bases, written)].flat())];
  // An import in code leaves out the extension, or has that of the compiled file.
  const spellings = (path: string): string[] => [path, path.replace(/(?:\.js)?$/, ".ts")];
  if (candidates.length === 0 || candidates.flatMap(spellings).some(present.has)) return [];
  return [{ text, mention, tail: tailOf(written), candidates }];
}

const existsElsewhere = (present: PresentPaths, { tail }: Missing): boolean =>
  present.named(nameOf(tail)).some((path) => endsWith(path, tail));

/** The path that the mention meant, if history has it. */
function removedPathOf(present: PresentPaths, removed: RemovedPaths, missing: Missing): string | undefined {
  const { text, mention, tail, candidates } = missing;
  const gone = removed.named(nameOf(tail)).filter((path) => !present.has(path));
  const exact = candidates.find((path) => gone.includes(path));
  if (mention.kind === "link") return exact;
  if (existsElsewhere(present, missing)) return tail.includes("/") ? exact : undefined;
  if (exact !== undefined || text.origin?.isShared) return exact;
  const below = gone.filter((path) => isWithin(text.folder, path) && endsWith(path, tail));
  // A name that several files had is a kind of file, and not one of them.
  return below.length === 1 ? below[0] : undefined;
}

/** Whether the wording and the folders that do exist leave no doubt that a path of this repo is meant. */
function isCertain(present: PresentPaths, missing: Missing, wasRemoved: boolean): boolean {
  const { text, mention, tail, candidates } = missing;
  const isShared = text.origin?.isShared ?? false;
  if (!mention.isClaim || BUILD_OUTPUT.test(tail) || (isShared && text.isItem)) return false;
  if (mention.kind === "link") {
    const mayBeWebPage = mention.reference.destination.startsWith("/") && !tail.endsWith(".md");
    return wasRemoved || !(isShared || mayBeWebPage);
  }
  if (existsElsewhere(present, missing) || !tail.includes("/")) return false;
  if (wasRemoved) return true;
  if (!FILE_OR_FOLDER.test(mention.path) || INCLUDED_HEADER.test(tail)) return false;
  // Most repos have a `src`, so a shared text must be right about more than that.
  const isSpecific = (folder: string): boolean =>
    !isShared || depthOf(folder) > 1 || (text.folder !== "." && isWithin(text.folder, folder));
  return candidates.map(parentOf).some((folder) => present.folders.has(folder) && isSpecific(folder));
}

function asSuspect(present: PresentPaths, removed: RemovedPaths, missing: Missing): Missing & Suspect {
  const { mention } = missing;
  const from = removedPathOf(present, removed, missing);
  return {
    ...missing,
    message: `\`${mention.kind === "path" ? mention.path : mention.reference.destination}\` does not exist`,
    isCertain: isCertain(present, missing, from !== undefined),
    removal: from === undefined ? undefined : removed.removalOf(from),
  };
}

async function withoutIgnored<T extends Missing & Suspect>({ checkout }: Repo, all: readonly T[]): Promise<T[]> {
  if (!checkout) return [...all];
  const findRule = createRuleFinder(checkout);
  const kept: T[] = [];
  for (const missing of all) {
    const { text, mention, removal, candidates } = missing;
    // Not every candidate counts, since many repos ignore most of the folder that holds their skills.
    const likely = mention.kind === "path" ? candidatesOf([text.folder], mention.path) : candidates.slice(0, 1);
    const rules = await Promise.all(
      (removal ? [removal.from] : likely).flatMap((path) => [path, `${path}/`]).map(findRule),
    );
    if (!rules.some(Boolean)) kept.push(missing);
  }
  return kept;
}

export async function findStalePaths(repo: Repo, named: readonly Named[]): Promise<Suspect[]> {
  const present = findPresentPaths(repo);
  const missing = named.flatMap((one) => asMissing(present, one));
  if (missing.length === 0) return [];
  const removed = await findRemovedPaths(repo);
  const suspects = missing.map((one) => asSuspect(present, removed, one));
  const stale = await withoutIgnored(repo, await keepStale(repo.history, suspects));
  const renames = await removed.followRenames(
    stale.flatMap(({ removal }) => removal?.from ?? []),
    present.has,
  );
  return stale.map((suspect) => {
    const { removal } = suspect;
    const to = removal && renames.get(removal.from);
    return removal && to
      ? { ...suspect, removal: { ...removal, to }, replacement: replacementOf(suspect, removal.from, to) }
      : suspect;
  });
}
