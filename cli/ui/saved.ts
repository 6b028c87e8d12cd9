import type { Saved } from "../../core/authoring/save.js";
import { count } from "../../core/base/words.js";
import { shorten, table } from "./table.js";

export function actionRows(changes: Saved["changes"]): string[] {
  const cells = changes.map(({ action, path }) => [action, path]);
  return table(cells, "  ");
}

/** The files that an authoring command wrote, or would write. */
export function savedLines({ applied, changes }: Saved): string[] {
  if (changes.length === 0) return ["Already up to date"];
  const rows = actionRows(changes);
  const heading = `${applied ? "Wrote" : "Would write"} ${count(changes.length, "file")}:`;
  return [heading, ...(applied ? shorten(rows) : rows)];
}
