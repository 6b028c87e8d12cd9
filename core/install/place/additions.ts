/** Text that a person or a framework has put before or after a file of ours, which makes it the folder's own file. */
import { hasConflict } from "../../base/conflict.js";
import { withoutBom } from "../../base/text.js";

export interface Additions {
  readonly before: string;
  readonly after: string;
}

/** `undefined` unless `found` holds all of `installed`, on lines of its own, and more text beside it. */
export function findAdditions(found: string, installed: string): Additions | undefined {
  const ours = withoutBom(installed).trimEnd();
  const spellings = [ours, ours.replaceAll(/\r?\n/g, "\r\n"), ours.replaceAll("\r\n", "\n")];
  const spelt = ours === "" || hasConflict(found) ? undefined : spellings.find((text) => found.includes(text));
  if (spelt === undefined) return undefined;
  const start = found.indexOf(spelt);
  const [before, rest] = [found.slice(0, start), found.slice(start + spelt.length)];
  if (!/(?:^\ufeff?|\n)$/.test(before) || !/^[ \t]*(?:\r?\n|$)/.test(rest)) return undefined;
  const after = rest.replace(/^(?:[ \t]*(?:\r?\n|$))+/, "");
  return withoutBom(before + after).trim() === "" ? undefined : { before, after };
}

/** Whether a text could be an edit of `installed`, and not something that was written from nothing. */
export function sharesLines(found: string, installed: string): boolean {
  const lines = new Set(found.split("\n").map((line) => line.trim()));
  return installed.split("\n").some((line) => /\w/.test(line) && lines.has(line.trim()));
}
