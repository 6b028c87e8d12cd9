/** The links and imports of a text that moves into another file. */
import { joinPath } from "../../base/paths.js";
import { resolveDestination } from "../../formats/markdown/destination.js";
import { findReferences } from "../../formats/markdown/references.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { replaceReferences, rewriteLinks, scanText } from "../../install/render/references.js";

/** `text` was written in the folder `from`, such as `.github`, and will be read in `to`. */
export function moveLinks(exists: (path: string) => boolean, text: string, from: string, to: string): string {
  if (from === to) return text;
  const { references } = scanText({ has: exists }, joinPath(from, NODE_FILE), text);
  const relative = references.filter(({ file, destination }) => file && !destination.startsWith("/"));
  return rewriteLinks({ text, references: relative }, to, (file) => file);
}

/**
 * Ends the imports of `files`, whose texts are about to be one with this text of `folder`. One that has a line to
 * itself goes with that line, and one in a sentence is put in backticks, where no agent follows it.
 */
export function withoutImportsOf(files: ReadonlySet<string>, text: string, folder: string): string {
  const here = joinPath(folder, NODE_FILE);
  const spans = findReferences(text)
    .filter(
      ({ kind, destination }) => kind === "import" && files.has(resolveDestination(here, destination)?.path ?? ""),
    )
    .map(({ start, end }) => {
      const lineStart = text.lastIndexOf("\n", start) + 1;
      const lineEnd = text.indexOf("\n", end) + 1 || text.length;
      const written = text.slice(start, end);
      return text.slice(lineStart, lineEnd).trim() === written
        ? { start: lineStart, end: lineEnd, spelling: "" }
        : { start, end, spelling: `\`${written}\`` };
    });
  return replaceReferences(text, spans, ({ spelling }) => spelling);
}
