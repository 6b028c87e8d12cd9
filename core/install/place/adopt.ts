/** Telling which of the project's own text an install has taken over, or would repeat. */
import { posix } from "node:path";
import { joinPath, parentOf } from "../../base/paths.js";
import { withoutBom } from "../../base/text.js";
import type { Adoption, Lock } from "../../formats/lock/lock.js";
import { withoutSelfImports } from "../../formats/markdown/self-imports.js";
import { realPathOf } from "../disk/local-layer.js";

/** Equal for texts that differ only in how an editor saved them. The line feeds make `includes` match whole lines. */
export function normalizedText(text: string): string {
  return `\n${withoutBom(text)
    .replaceAll(/[ \t\r]+$/gm, "")
    .trim()}\n`;
}

/**
 * How much of an own file the incoming texts say too, from 0 to 1. After `import` it is all of it, and an agent
 * would read everything twice. Moving a text may rewrite a link or put backticks round an import, so
 * backticks and the folders in a link are no difference.
 */
export function shareRepeated(own: string, linkAs: readonly string[], incoming: readonly string[]): number {
  const plain = (text: string): string => normalizedText(text.replaceAll(/`|^[ \t]+|(?<=\]\(|@)[^\s)]*\//gm, ""));
  const paragraphs = plain(withoutSelfImports(own, linkAs))
    .split(/\n{2,}/)
    .filter((paragraph) => paragraph.trim() !== "");
  const comparables = incoming.map(plain);
  const repeated = paragraphs.filter((paragraph) =>
    comparables.some((comparable) => comparable.includes(normalizedText(paragraph))),
  );
  return repeated.length === 0 ? 0 : repeated.join("").length / paragraphs.join("").length;
}

/** The local layers that adoption brought into these locks. */
export function adoptedLayers(root: string, locks: readonly Lock[]): Set<string> {
  const layersOf = (target: string, { kind, value, names }: Adoption): string[] => {
    if (kind !== "link") return kind === "layer" ? [value] : [];
    const ends = names.map((name) => posix.join(parentOf(joinPath(target, name)), value));
    return ends.map((end) => realPathOf(root, end) ?? end);
  };
  const targets = locks.flatMap((lock) => [...lock.targets]);
  return new Set(targets.flatMap(([target, { adopted = [] }]) => adopted.flatMap((one) => layersOf(target, one))));
}
