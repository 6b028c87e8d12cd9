/** Nodes for the rules of CODEOWNERS that no instruction file stands for, so that every file keeps its owners. */
import { chainTo, joinPath, nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { quoteAll, slugOf } from "../../base/words.js";
import { isFileGlob, matchesGlob } from "../../contracts/context/governance.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { anyFileIn, isSpelledOut } from "../../formats/codeowners/pattern.js";
import { ownersKey, sameOwners } from "../../formats/codeowners/rules.js";
import { projectPathFault } from "../../formats/manifest/names.js";
import { folderPattern, isDotFolder, isGlob } from "../../install/resolve/folders.js";
import { foldersOf } from "../folders.js";
import { type Group, groupBy } from "./duplicates.js";
import type { ProjectFiles } from "./find.js";
import { emptyNodeDraft, type NodeDraft } from "./node-drafts.js";
import type { Ownership } from "./ownership.js";

/** An entry of `paths:` that names files. */
interface Owned {
  readonly path: string;
  readonly owners: readonly string[];
}

/** Whether `paths:` would take it for just this path. */
const isLiteral = (path: string): boolean => isSpelledOut(path) && !isGlob(path) && !projectPathFault(path);

const withChildren = (drafts: readonly NodeDraft[]): NodeDraft[] =>
  drafts.flatMap((draft) => [draft, ...(draft.children ?? [])]);

/** A folder that is left out gets no node, since `add` would install its text there. */
function withFolderOwners(drafts: readonly NodeDraft[], folders: Iterable<string>, project: ProjectFiles): NodeDraft[] {
  const { ownership, leftOut } = project;
  const governed = new Set(withChildren(drafts).flatMap(({ place, paths }) => (place && "leaf" in place ? [] : paths)));
  const isTop = (folder: string): boolean =>
    folder === "." ? ownership.ruleOf(anyFileIn(".")) !== undefined : ownership.topOf(folder) === folder;
  const canHaveNode = (folder: string): boolean => isTop(folder) && isLiteral(folder) && !leftOut(anyFileIn(folder));
  const lacking = new Set([...folders].filter((folder) => !governed.has(folder) && canHaveNode(folder)));
  const filled = drafts.map((draft) =>
    !draft.place && lacking.delete(draft.folder) ? { ...draft, paths: [draft.folder] } : draft,
  );
  return [...filled, ...[...lacking].map((folder) => emptyNodeDraft(folder, [folder], ownership))];
}

/** `files` are all that the node of `folder` would govern. A rule such as `*.sql` stays a glob where that is exact. */
function findOwnedFiles(folder: string, files: readonly string[], ownership: Ownership): Owned[] {
  const { ruleOf, ownersOf, ownersOfFile } = ownership;
  const others = files.filter((file) => !sameOwners(ownersOfFile(file), ownersOf(folder)));
  return groupBy(others, (file) => ruleOf(file)?.written ?? "").flatMap((same) => {
    const owners = ownersOfFile(same[0]);
    const name = nameOf(ruleOf(same[0])?.written ?? "");
    const glob = joinPath(folder, `**/${name}`);
    const deepSample = joinPath(anyFileIn(folder), nameOf(same[0]));
    // `add` installs no glob in a dot folder, and one that is not installed governs nothing.
    const isExact =
      isFileGlob(name) &&
      !isDotFolder(folder) &&
      same.every((file) => matchesGlob(glob, file)) &&
      [deepSample, ...files].every((file) => !matchesGlob(glob, file) || sameOwners(ownersOfFile(file), owners));
    return (isExact ? [glob] : same.filter(isLiteral)).map((path) => ({ path, owners }));
  });
}

function filesDraft(same: Group<Owned>): NodeDraft {
  const [{ owners }] = same;
  const paths = same.map(({ path }) => path);
  const names = owners.includes(ANYONE) ? "no owner" : owners.join(", ");
  const place = { below: `files-of-${slugOf(names)}`, title: `Files of ${names}` };
  return { folder: ".", place, paths, owners, body: `Applies to ${quoteAll(paths)}.`, files: [] };
}

export function withCodeowners(drafts: readonly NodeDraft[], project: ProjectFiles): NodeDraft[] {
  const { ownership } = project;
  const files = [...project.files, ...ownership.samplesBeyond(project.files)];
  const all = withFolderOwners(drafts, foldersOf(files), project);
  const governed = new Set(withChildren(all).flatMap(({ paths }) => paths.map(folderPattern)));
  const byFolder = new Map<string, string[]>();
  for (const file of files) {
    append(byFolder, chainTo(parentOf(file)).findLast((folder) => governed.has(folder)) ?? ".", file);
  }
  const owned = [...byFolder].flatMap(([folder, inside]) => findOwnedFiles(folder, inside, ownership));
  return [...all, ...groupBy(owned, ({ owners }) => ownersKey(owners)).map(filesDraft)];
}
