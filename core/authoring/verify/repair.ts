/** Plans the safe repairs, as changes for `apply`. */
import type { Fix } from "../../../schema/generated/output/verify.js";
import { lineCounter } from "../../formats/markdown/references.js";
import { type Change, write } from "../../install/disk/changes.js";
import { type Disk, modeAt } from "../../install/disk/inspect.js";
import type { Checkout } from "../../sources/git/checkout.js";
import type { SourceReport } from "./check.js";
import { dialectEdits } from "./dialects.js";
import type { VerifyCode } from "./finding.js";
import { relinker } from "./relink.js";
import { findFileRenames } from "./renames.js";
import { applyTextEdits, type TextEdit } from "./text-edit.js";

export interface Repairs {
  readonly fixes: readonly Fix[];
  readonly changes: readonly Change[];
}

const LINK_CODES: readonly VerifyCode[] = ["dead-link", "dead-soft-link", "uninstalled-link"];

function describe(path: string, text: string, edits: readonly TextEdit[]): Fix[] {
  const lineOf = lineCounter(text);
  return edits.map(({ code, start, end, text: to }) => {
    return { code, path, line: lineOf(start), from: text.slice(start, end), to };
  });
}

export async function planRepairs(disk: Disk, checkout: Checkout | undefined, report: SourceReport): Promise<Repairs> {
  const { findings, linkable } = report;
  const pathsWith = (codes: readonly VerifyCode[]): Set<string> =>
    new Set(findings.filter(({ code }) => codes.includes(code)).map(({ path }) => path));
  const [dated, loose] = [pathsWith(["old-dialect"]), pathsWith(LINK_CODES)];
  const relink = relinker(linkable, checkout && loose.size > 0 ? await findFileRenames(checkout) : new Map());

  const fixes: Fix[][] = [];
  const changes: Change[] = [];
  for (const path of pathsWith(["old-dialect", ...LINK_CODES])) {
    const found = disk.at(path);
    if (found.kind !== "file") continue;
    // In two rounds, because one `soft_links` may need both.
    const saved = disk.read(path).toString();
    const linkEdits = loose.has(path) ? relink(path, saved) : [];
    const relinked = applyTextEdits(saved, linkEdits);
    const keyEdits = dated.has(path) ? dialectEdits(relinked) : [];
    if (linkEdits.length + keyEdits.length === 0) continue;
    const content = applyTextEdits(relinked, keyEdits);
    fixes.push(describe(path, saved, linkEdits), describe(path, relinked, keyEdits));
    changes.push(write(disk, "content", path, { kind: "file", content, mode: modeAt(disk, path) }));
  }
  return { fixes: fixes.flat(), changes };
}
