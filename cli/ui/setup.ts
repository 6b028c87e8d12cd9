import { count } from "../../core/base/words.js";
import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { confirmWith } from "./prompts.js";
import { actionRows } from "./saved.js";
import { shorten } from "./table.js";

export function confirmSetup(preview: ChangesResult): Promise<boolean> {
  return confirmWith(shorten(actionRows(preview.changes)), `Change ${count(preview.changes.length, "file")}?`);
}

export function setupLines({ changes }: ChangesResult, isRemoval: boolean | undefined): string[] {
  const next = isRemoval ? [] : ["The hooks run `contexts` from the PATH, once you have trusted them in your agent"];
  return [...shorten(actionRows(changes)), `Changed ${count(changes.length, "file")}`, ...next];
}
