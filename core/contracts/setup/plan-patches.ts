/**
 * Turns patches into file changes. Removing a patch restores the earlier bytes, except where adding it hid something:
 * an empty file or list, a missing last newline. For those the earlier text is kept beside git's own files.
 */

import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { unparsable } from "../../base/jsonc.js";
import { nameOf, pathFault } from "../../base/paths.js";
import { isText } from "../../base/text.js";
import { blockedPathError, type Change, write } from "../../install/disk/changes.js";
import { compare, type Difference } from "../../install/disk/compare.js";
import { foundAt, isInPlace } from "../../install/disk/found.js";
import { type Disk, modeAt } from "../../install/disk/inspect.js";
import { HOME } from "../../install/disk/layout.js";
import { pathAliasesOf } from "../../install/disk/path-aliases.js";
import { type PlanChangesInput, planChanges } from "../../install/disk/plan-changes.js";
import { fromRoot, type Project } from "../../install/disk/project.js";
import { gitFoldersOf } from "../../sources/git/checkout.js";
import type { PatchState, SettingsPatch } from "./patch.js";
import type { SetupContext, SetupFilePlan } from "./types.js";

export function originalsFolder(project: Project): string {
  const { checkout } = project;
  return checkout ? fromRoot(project, path.join(gitFoldersOf(checkout).common, "contexts/setup")) : `${HOME}/setup`;
}

/** Where a path of the project really is, unless a link takes it out of the project. */
export function realPathInProject(project: Project, file: string): string | undefined {
  const real = fromRoot(project, pathAliasesOf(project, path.join(project.root, file)).at(-1) as string);
  return pathFault(real) ? undefined : real;
}

export function requireRealPath(project: Project, file: string): string {
  const real = realPathInProject(project, file);
  if (real !== undefined) return real;
  throw new ContextsError("unsafe-path", `\`${file}\` leads out of the project, through a symlink`, {
    hint: "name the other tools to `contexts setup`, or put a real file there",
  });
}

function textAt(disk: Disk, file: string): string | undefined {
  const { kind } = disk.at(file);
  if (kind === "absent") return undefined;
  if (kind !== "file") throw blockedPathError(disk, file);
  const bytes = disk.read(file);
  if (!isText(bytes)) throw unparsable(file, undefined, "not UTF-8 text");
  return bytes.toString();
}

function patchStateOf(disk: Disk, patch: SettingsPatch): PatchState {
  if (isInPlace(disk, patch)) return "ok";
  return foundAt(disk, patch).kind === "absent" ? "missing" : "modified";
}

/** What is missing is added, and only what is as we wrote it is removed. Damaged regions stay in, to be refused. */
async function differencesOf({ disk, goal }: SetupContext, patches: readonly SettingsPatch[]): Promise<Difference[]> {
  const outputs = goal === "add" ? { wanted: patches } : { wanted: [], former: { replaced: patches, journal: [] } };
  const differences = await compare({ disk, ...outputs, isOurs: async (output) => isInPlace(disk, output) });
  return differences.filter(({ owner, found }) => owner !== "user" || found.kind === "damaged");
}

/** The text of the file without these differences, or `undefined` if it goes. */
function plannedText(disk: Disk, differences: readonly Difference[]): string | undefined {
  const planning: PlanChangesInput = {
    disk,
    edits: "refuse",
    contents: new Map(),
    shownAs: (output) => output.path,
    command: "setup",
  };
  const body = planChanges(differences, planning).changes[0]?.body;
  return body?.kind === "file" ? body.content.toString() : undefined;
}

function withoutPatches(patches: readonly SettingsPatch[], text: string): string | undefined {
  let rest: string | undefined = text;
  for (const { region } of patches) rest &&= region.remove(rest);
  return rest;
}

/** `named` are all for `file`, which their paths may lead to through links. `mode` is for a new file. */
export async function planPatches(
  context: SetupContext,
  file: string,
  named: readonly SettingsPatch[],
  mode?: number,
): Promise<SetupFilePlan> {
  const { project, disk, goal } = context;
  const text = textAt(disk, file);
  const inFile = (patch: SettingsPatch): SettingsPatch => ({ ...patch, path: file });
  const parts = named.map((patch) => ({
    path: patch.path,
    role: patch.purpose,
    state: patchStateOf(disk, inFile(patch)),
  }));
  const differences = await differencesOf(context, named.map(inFile));
  if (differences.length === 0) return { path: file, parts, changes: [] };
  const planned = plannedText(disk, differences);

  const originalOf = (patched: string): string =>
    `${originalsFolder(project)}/${sha256(`${nameOf(file)}\0${patched}`)}`;
  const put = (content: string | undefined): Change =>
    content === undefined
      ? { phase: "delete", action: "delete", path: file }
      : write(disk, "entry", file, { kind: "file", content, mode: modeAt(disk, file) ?? mode });

  if (goal === "add") {
    const patched = planned as string;
    const added = named.filter((_, index) => parts[index]?.state === "missing");
    const isHidden =
      text !== undefined && parts.every(({ state }) => state !== "ok") && withoutPatches(added, patched) !== text;
    const kept = isHidden
      ? [write(disk, "keep", originalOf(patched), { kind: "file", content: text, mode: 0o600 })]
      : [];
    return { path: file, parts, changes: [...kept, put(patched)] };
  }
  const keptAt = originalOf(text as string);
  const original = textAt(disk, keptAt);
  const spent: Change[] = original === undefined ? [] : [{ phase: "last", action: "delete", path: keptAt }];
  return { path: file, parts, changes: [put(original ?? planned), ...spent] };
}
