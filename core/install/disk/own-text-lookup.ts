/** Which of the project's instruction files come from a lock, and so are not own text. */

import { chainTo, isWithin, joinPath, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { type Lock, type Target, targetOutputs } from "../../formats/lock/lock.js";
import { INSTRUCTION_NAMES } from "../../tools/instruction-names.js";
import { realPathIn } from "./item-outputs.js";
import { CONTEXTS_FOLDER } from "./layout.js";
import { projectLayers } from "./local-layer.js";
import type { Installation, OwnTextLookup } from "./own-text-reader.js";

/** The files and links that are wholly ours. A file that only holds a block of ours is the project's. */
export function wholePaths(locks: readonly Lock[]): Pick<ReadonlySet<string>, "has"> {
  const isOutputOf = ({ settings, targets }: Lock, target: string, path: string): boolean =>
    targets.has(target) &&
    targetOutputs(settings, target, targets.get(target) as Target).some(
      (output) => output.path === path && output.kind !== "block",
    );
  return {
    has: (path) =>
      isWithin(CONTEXTS_FOLDER, path) ||
      chainTo(parentOf(path)).some((folder) => locks.some((lock) => isOutputOf(lock, folder, path))),
  };
}

export const IN_SKILLS_FOLDER = /(?:^|\/)\.[^/]+\/skills\/[^/]+\//;

/** An `AGENTS.md` inside a skill is one of its references, whether the skill is installed or hand-written. */
function createSkillTest({ items, aliases }: Lock): (path: string) => boolean {
  const written = [...items.values()].flatMap(({ folder, links = [] }) => [folder ?? [], links].flat());
  const folders = new Set(written.map((folder) => realPathIn(aliases, folder)));
  return (path) =>
    IN_SKILLS_FOLDER.test(path) || chainTo(parentOf(path)).some((one) => one !== "." && folders.has(one));
}

/** Where `lock` is not installed yet, `whole` must also cover the locks whose files are still on disk. */
export function ownTextLookup(root: string, lock: Lock, whole = wholePaths([lock])): OwnTextLookup {
  const layers = new Map<string, string[]>();
  for (const { target, path } of projectLayers(root, lock)) append(layers, target, path);
  const isInSkill = createSkillTest(lock);
  return {
    root,
    whole: { has: (path) => whole.has(path) || isInSkill(path) },
    targetAt(folder) {
      const linkAs = lock.targets.get(folder)?.linkAs;
      return linkAs && { linkAs, layers: layers.get(folder) ?? [] };
    },
  };
}

/** The part of a lookup that some folders need, as plain data. */
export function installationIn({ whole, targetAt }: OwnTextLookup, folders: readonly string[]): Installation {
  const pathsIn = (folder: string): string[] =>
    [...INSTRUCTION_NAMES, ...(targetAt(folder)?.linkAs ?? [])].map((name) => joinPath(folder, name));
  return {
    whole: folders.flatMap(pathsIn).filter((path) => whole.has(path)),
    targets: Object.fromEntries(folders.map((folder) => [folder, targetAt(folder)])),
  };
}
