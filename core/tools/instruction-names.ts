/** What the tools make of the names of instruction files. */
import { DEFAULT_LINK_NAMES, RULES_FILES } from "../base/agent-files.js";
import { nameOf, parentOf } from "../base/paths.js";
import { OTHER_RULES } from "./others.js";
import { CODING_TOOLS } from "./registry.js";
import type { LoadingRules } from "./tool.js";

const LOADINGS = CODING_TOOLS.map(({ loading }) => loading);
const AGENT_FILE = /(?:^|\/)(?:agents?|claude|gemini)(?:\.(?:local|override))?\.md$/i;
const LOADED = [AGENT_FILE, ...LOADINGS.flatMap(({ rules }) => rules ?? []), OTHER_RULES];

const IN_ANY_FOLDER = [...new Set([...DEFAULT_LINK_NAMES, ...LOADINGS.flatMap(({ names }) => names)])];

/** What the tools look for in a folder, as paths from it. Some count only in the root. */
export const INSTRUCTION_NAMES: readonly string[] = [
  ...new Set([...IN_ANY_FOLDER, ...LOADINGS.flatMap(({ rootNames = [] }) => rootNames)]),
];

export const PERSONAL_NAMES: readonly string[] = LOADINGS.flatMap(({ personalNames = [] }) => personalNames);

const namesFor = (isRoot: boolean): readonly string[] => (isRoot ? INSTRUCTION_NAMES : IN_ANY_FOLDER);
const NESTED_NAMES = INSTRUCTION_NAMES.filter((name) => name.includes("/"));
/** A quick test that spares most of a project's files the exact one. */
const MAY_BE_INSTRUCTIONS = new RegExp(`(?:${INSTRUCTION_NAMES.join("|")})$`, "i");

/** Where the file system ignores letter case, the tools load an `agents.md` too. */
const isSpellingOf = (name: string, written: string): boolean =>
  name.length === written.length && name.toLowerCase() === written.toLowerCase();

/** From a folder's entries, the instruction files that it has. One in a subfolder such as `.claude` may be absent. */
export function instructionNamesAmong(entries: readonly string[], isRoot: boolean): string[] {
  return namesFor(isRoot).flatMap((name) => {
    if (!NESTED_NAMES.includes(name)) return entries.filter((entry) => isSpellingOf(name, entry));
    return entries.includes(parentOf(name)) ? name : [];
  });
}

/** If a path of the project is an instruction file, the folder that it applies to and its name from there. */
export function asInstructionFile(path: string): { folder: string; name: string } | undefined {
  if (!MAY_BE_INSTRUCTIONS.test(path)) return undefined;
  const nested = NESTED_NAMES.find((name) => path === name || path.endsWith(`/${name}`));
  if (nested) return { folder: parentOf(parentOf(path)), name: nested };
  const [folder, name] = [parentOf(path), nameOf(path)];
  return namesFor(folder === ".").some((known) => isSpellingOf(known, name)) ? { folder, name } : undefined;
}

const dependingOn = (name: string): LoadingRules[] => LOADINGS.filter(({ linkName }) => linkName === name);

/** Whether every tool that depends on this link name follows `@path` imports in it. */
export function followsImports(name: string): boolean {
  const loadings = dependingOn(name);
  return loadings.length > 0 && loadings.every((loading) => loading.imports);
}

/** Other paths, from the same folder, that the tools take for the file of this name. */
export function alternatePathsOf(name: string): readonly string[] {
  return dependingOn(name).flatMap(({ otherPlaces = [] }) => otherPlaces);
}

/** Whether some tool loads the file at this path by itself, as instructions or as a rule. */
export function isLoadedByATool(path: string): boolean {
  return RULES_FILES.includes(nameOf(path)) || LOADED.some((pattern) => pattern.test(path));
}
