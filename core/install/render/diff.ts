import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import type { FileDiff } from "../../../schema/generated/output/diff.js";
import { withLf } from "../../base/hash.js";

function plain(text: Buffer | string): string {
  return withLf(Buffer.from(text)).toString();
}

export function diffTexts(path: string, before: Buffer | string, after: Buffer | string): FileDiff {
  const patch = structuredPatch(path, path, plain(before), plain(after), undefined, undefined, { context: 3 });
  const lines = patch.hunks.flatMap((hunk) => hunk.lines);
  return {
    path,
    linesAdded: lines.filter((line) => line.startsWith("+")).length,
    linesRemoved: lines.filter((line) => line.startsWith("-")).length,
    patch: `--- a/${path}\n+++ b/${path}\n${formatPatch(patch, OMIT_HEADERS)}`,
  };
}
