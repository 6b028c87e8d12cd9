/** What the tools make of the names of instruction files. */
import { RULES_FILES } from "../base/agent-files.js";
import { nameOf } from "../base/paths.js";
import { OTHER_RULES } from "./others.js";
import { CODING_TOOLS } from "./registry.js";
import type { Loading } from "./tool.js";

const LOADINGS = CODING_TOOLS.map(({ loading }) => loading);
const AGENT_FILE = /(?:^|\/)(?:agents?|claude|gemini)(?:\.(?:local|override))?\.md$/i;
const LOADED = [AGENT_FILE, ...LOADINGS.flatMap(({ rules }) => rules ?? []), OTHER_RULES];

const dependingOn = (name: string): Loading[] => LOADINGS.filter(({ linkName }) => linkName === name);

/** Whether every tool that depends on this link name follows `@path` imports in it. */
export function followsImports(name: string): boolean {
  const loadings = dependingOn(name);
  return loadings.length > 0 && loadings.every((loading) => loading.followsImports);
}

/** Other paths, from the same folder, that the tools take for the file of this name. */
export function otherPlacesOf(name: string): readonly string[] {
  return dependingOn(name).flatMap(({ otherPlaces = [] }) => otherPlaces);
}

/** Whether some tool loads the file at this path by itself, as instructions or as a rule. */
export function isLoadedByATool(path: string): boolean {
  return RULES_FILES.includes(nameOf(path)) || LOADED.some((pattern) => pattern.test(path));
}
