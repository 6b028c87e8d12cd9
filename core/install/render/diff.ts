import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import type { FileDiff } from "../../../schema/generated/output/diff.js";
import { toLfText } from "../../base/hash.js";

export function diffTexts(path: string, before: Buffer | string, after: Buffer | string): FileDiff {
  if (before.includes("\0") || after.includes("\0")) {
    return { path, linesAdded: 0, linesRemoved: 0, patch: `Binary file ${path} differs\n` };
  }
  const patch = structuredPatch(path, path, toLfText(before), toLfText(after), undefined, undefined, { context: 3 });
  const lines = patch.hunks.flatMap((hunk) => hunk.lines);
  return {
    path,
    linesAdded: lines.filter((line) => line.startsWith("+")).length,
    linesRemoved: lines.filter((line) => line.startsWith("-")).length,
    patch: `--- a/${path}\n+++ b/${path}\n${formatPatch(patch, OMIT_HEADERS)}`,
  };
}
