import { normalizePath } from "../../base/paths.js";

const IMPORT_LINE = /^\ufeff?[ \t]*@(\S+)[ \t]*(?:\r?\n|$)/gm;

/** Drops lines such as `@AGENTS.md`, which would import the very file that they are rendered into. */
export function withoutSelfImports(text: string, linkAs: readonly string[]): string {
  return text.replaceAll(IMPORT_LINE, (line, path: string) => (linkAs.includes(normalizePath(path)) ? "" : line));
}
