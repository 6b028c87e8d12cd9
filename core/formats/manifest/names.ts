/** Rules for the names in manifests and locks. Each returns the end of a sentence that starts with the name. */
import { isInstructionName } from "../../base/agent-files.js";
import { nameOf, pathFault } from "../../base/paths.js";
import { freeName } from "../../base/words.js";
import { LOCAL } from "./manifest.js";

export function sourceNameFault(name: string): string | undefined {
  if (name.toLowerCase() === LOCAL) return "is reserved for the project's own files";
  return /^[a-z](?:[\w.-]{0,98}\w)?$/i.test(name)
    ? undefined
    : "is not a source name: start with a letter, then use letters, digits, `.`, `-` and `_`";
}

/** For a path of the project that gets or gives context. */
export function projectPathFault(path: string): string | undefined {
  return pathFault(path) ?? (/(?:^|\/)\.contexts[. ]*(?:\/|$)/i.test(path) ? "is inside `.contexts`" : undefined);
}

export function linkNameFault(name: string): string | undefined {
  if (/\.mdc?,/.test(name)) return "is several link names in one: give each by itself, with no comma";
  return (
    projectPathFault(name) ??
    (isInstructionName(nameOf(name))
      ? undefined
      : "is not a link name: it must end in `.md` or `.mdc`, or be a rules file such as `.cursorrules`")
  );
}

/** `name`, or the first of `name-2`, `name-3`… that is free in any letter case. */
export function freeSourceName(name: string, taken: readonly string[]): string {
  const used = new Set([LOCAL, ...taken].map((other) => other.toLowerCase()));
  return freeName(name, (candidate) => used.has(candidate.toLowerCase()));
}
