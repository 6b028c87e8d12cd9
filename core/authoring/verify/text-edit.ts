import type { Fix } from "../../../schema/generated/output/verify.js";

/** A repair of one span. Edits are made on a file's text as it lies on disk, so all other bytes stay. */
export interface TextEdit {
  readonly code: Fix["code"];
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** `edits` are in text order, and no two overlap. */
export function applyTextEdits(text: string, edits: readonly TextEdit[]): string {
  const pieces = edits.map((edit, index) => text.slice(edits[index - 1]?.end, edit.start) + edit.text);
  return pieces.join("") + text.slice(edits.at(-1)?.end);
}
