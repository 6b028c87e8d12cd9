/** A tool must never load a skill with some files of one version and some of another, wherever a run is killed. */
import { append } from "../../base/records.js";
import { bodyAt, type Change } from "./changes.js";
import { isInPlace } from "./found.js";
import { type Disk, entriesAt } from "./inspect.js";
import { CONTEXTS_FOLDER } from "./layout.js";
import type { Output } from "./output.js";

/** One rename takes the old folder away, and another brings the new one with the files that did not change. */
function swapped(disk: Disk, folder: string, changes: readonly Change[], unchanged: readonly string[]): Change[] {
  const phase = changes.some(({ body }) => body) || unchanged.length > 0 ? "content" : "delete";
  const carried = unchanged.map((path): Change => ({ phase, action: "replace", path, body: bodyAt(disk, path) }));
  return [...changes, ...carried].map((change) => ({ ...change, phase, swap: folder }));
}

/** Someone's files stay where they are, so the folder stops being a skill until the other files are in place. */
function withoutDefinitionMeanwhile(disk: Disk, folder: string, changes: readonly Change[]): Change[] {
  const path = `${folder}/SKILL.md`;
  const own = changes.find((change) => change.path === path);
  const body = own ? own.body : bodyAt(disk, path);
  const phase = body ? "content" : "delete";
  return [
    { phase, action: "delete", path },
    ...changes.filter((change) => change !== own).map((change): Change => ({ ...change, phase })),
    ...(body ? [{ phase, action: "replace", path, body } as const] : []),
  ];
}

/** Regroups the changes inside skills that are there already. `wanted` are the outputs after the run. */
export function withWholeSkills(disk: Disk, changes: readonly Change[], wanted: readonly Output[]): Change[] {
  const bySkill = new Map<string, Change[]>();
  const others: Change[] = [];
  for (const change of changes) {
    const { folder, swap } = change;
    const isInSkill = folder && !folder.startsWith(`${CONTEXTS_FOLDER}/`) && disk.folder(folder) === "present";
    if (isInSkill && (swap ?? change.path).startsWith(`${folder}/`)) append(bySkill, folder, change);
    else others.push(change);
  }
  const ours = new Map(wanted.map((output) => [output.path, output]));
  const isOurs = (path: string): boolean => ours.has(path) && isInPlace(disk, ours.get(path) as Output);
  const regrouped = [...bySkill].flatMap(([folder, own]) => {
    if (own.length === 1) return own;
    const changed = new Set(own.map(({ path }) => path));
    const unchanged = entriesAt(disk, folder).filter((path) => !changed.has(path));
    return unchanged.every(isOurs)
      ? swapped(disk, folder, own, unchanged)
      : withoutDefinitionMeanwhile(disk, folder, own);
  });
  return [...others, ...regrouped];
}
