/** Which guard holds for a path, under its own name or one that a link gives it. */
import ignore, { type Ignore } from "ignore";
import { leadsOut } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { asInstructionFile } from "../../tools/instruction-names.js";
import { type Guard, isGuardedFolder } from "./guard-matching.js";
import { createAliasFinder, type Link } from "./symlinks.js";

export interface GuardedPath {
  readonly guard?: Guard;
  /** The name by which the guard knows the path. */
  readonly name: string;
  /** It is a folder's own instruction text, and no tool or CI reads it as anything else. */
  readonly isOwnText?: boolean;
}

const matchers = new WeakMap<readonly string[], Ignore>();

/** Patterns that deny a path ignore letter case, as most users' disks do. Patterns that allow one do not. */
export function matches(patterns: readonly string[], path: string, ignorecase: boolean): boolean {
  if (patterns.length === 0 || path === ".") return false;
  const matcher = getOrAdd(matchers, patterns, () => ignore({ ignorecase, allowRelativePaths: true }).add(patterns));
  return matcher.ignores(path);
}

const hasPattern = (guard: Guard, path: string): boolean => matches(guard.patterns, path, !guard.exactCase);

export function createGuardFinder(guards: readonly Guard[], links: readonly Link[]): (path: string) => GuardedPath {
  const files = new Map(guards.map((guard) => [guard, new Set(guard.files.map((file) => file.toLowerCase()))]));
  const hasFile = (guard: Guard, path: string): boolean => files.get(guard)?.has(path.toLowerCase()) === true;
  const covers = (guard: Guard, path: string): boolean =>
    hasFile(guard, path) || hasPattern(guard, path) || (guard.restricted === true && isGuardedFolder(guard, path));
  const aliasesOf = createAliasFinder(links);

  function guarded(guard: Guard, path: string, name: string): GuardedPath {
    if (!guard.openToOwners || !(hasFile(guard, name) || asInstructionFile(name))) return { guard, name };
    // A `CLAUDE.md` among a tool's subagents is a subagent.
    const names = [path, ...aliasesOf(path)];
    const isMore = guards.some((one) => one.restricted && !one.openToOwners && names.some((any) => covers(one, any)));
    return { guard, name, isOwnText: !isMore };
  }

  return (path) => {
    const direct = leadsOut(path) ? undefined : guards.find((guard) => covers(guard, path));
    if (direct) return guarded(direct, path, path);
    for (const name of aliasesOf(path)) {
      const guard = guards.find((one) => one.restricted && hasPattern(one, name));
      if (guard) return guarded(guard, path, name);
    }
    return { name: path };
  };
}
