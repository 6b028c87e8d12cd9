/** Reads what the link names of one target lead to now. */
import { ContextsError } from "../../base/error.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { joinPath, pathFault, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { namesInUse, type Target } from "../../formats/lock/lock.js";
import type { Disk } from "../disk/inspect.js";
import { realPathOf } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import type { ProjectState } from "../disk/project-state.js";

export function findTarget({ lock }: ProjectState, target: string): Target {
  const locked = lock.targets.get(target);
  if (locked) return locked;
  throw new ContextsError("usage", `\`${target}\` is not a target`, { hint: "`contexts list` shows those that are" });
}

/** A link that someone has pointed out of the project is not followed. */
function fileBehind(disk: Disk, link: string): string | undefined {
  const real = realPathOf(disk.root, link);
  return real !== undefined && !pathFault(real) && disk.at(real).kind === "file" ? real : undefined;
}

/** The link names, with the own file's name where tools take that for one of them, as `.claude/CLAUDE.md`. */
function namesOnDisk(disk: Disk, target: string, locked: Target, outputs: readonly Output[]): Set<string> {
  const paths = outputs.flatMap(({ role, path }) => (role === "entry" ? path : []));
  const names = namesInUse(locked).filter((name) => {
    const path = joinPath(target, name);
    return paths.includes(path) || disk.at(path).kind !== "absent";
  });
  return new Set([...names, ...paths.map((path) => relativePath(target, path))]);
}

/** Names that read alike share a text, and those that cannot be read have none. */
export type TargetTexts = readonly { readonly names: readonly string[]; readonly text?: string }[];

export function readTargetTexts(disk: Disk, target: string, locked: Target, outputs: readonly Output[]): TargetTexts {
  const namesByText = new Map<string | undefined, string[]>();
  for (const name of namesOnDisk(disk, target, locked, outputs)) {
    const file = fileBehind(disk, joinPath(target, name));
    const bytes = file === undefined ? undefined : disk.read(file);
    // One more file's worth is for the project's own text.
    checkSize(joinPath(target, name), bytes?.length ?? 0, LIMITS.contextFileBytes * (locked.layers.length + 1));
    append(namesByText, bytes?.toString(), name);
  }
  return [...namesByText].map(([text, names]) => ({ names, text }));
}
