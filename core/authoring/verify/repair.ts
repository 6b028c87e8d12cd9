/** The safe repairs of `verify --fix`. */
import type { Fix } from "../../../schema/generated/output/verify.js";
import type { Session } from "../../base/session.js";
import { lineCounter } from "../../formats/markdown/references.js";
import { apply } from "../../install/disk/apply.js";
import { write } from "../../install/disk/changes.js";
import { type Disk, inspect, modeAt } from "../../install/disk/inspect.js";
import type { Project } from "../../install/disk/project.js";
import { execute } from "../../install/pipeline/execute.js";
import type { Checkout } from "../../sources/git/checkout.js";
import type { SourceReport } from "./check.js";
import { checkFolder, type FolderReport } from "./check-folder.js";
import { dialectEdits } from "./dialects.js";
import type { VerifyCode } from "./finding.js";
import { relinker } from "./relink.js";
import { findFileRenames } from "./renames.js";
import { applyTextEdits, type TextEdit } from "./text-edit.js";

export interface RepairOptions extends Session {
  readonly dryRun?: boolean;
  /** Asked before any repair is written. */
  readonly confirm?: (fixes: readonly Fix[]) => Promise<boolean>;
}

type Repairs = { fixes: Fix[]; contents: Map<string, string> };
type Repaired = { report: FolderReport; fixes: Fix[]; applied: boolean };

const LINK_CODES: readonly VerifyCode[] = ["dead-link", "dead-soft-link", "uninstalled-link"];

function describe(path: string, text: string, edits: readonly TextEdit[]): Fix[] {
  const lineOf = lineCounter(text);
  return edits.map(({ code, start, end, text: to }) => {
    return { code, path, line: lineOf(start), from: text.slice(start, end), to };
  });
}

async function planSourceRepairs(disk: Disk, checkout: Checkout | undefined, report: SourceReport): Promise<Repairs> {
  const { findings, linkable } = report;
  const pathsWith = (codes: readonly VerifyCode[]): Set<string> =>
    new Set(findings.filter(({ code }) => codes.includes(code)).map(({ path }) => path));
  const [withOldDialect, withDeadLinks] = [pathsWith(["old-dialect"]), pathsWith(LINK_CODES)];
  const relink = relinker(linkable, checkout && withDeadLinks.size > 0 ? await findFileRenames(checkout) : new Map());

  const fixes: Fix[][] = [];
  const contents = new Map<string, string>();
  for (const path of pathsWith(["old-dialect", ...LINK_CODES])) {
    if (disk.at(path).kind !== "file") continue;
    // In two rounds, because one `soft_links` may need both.
    const saved = disk.read(path).toString();
    const linkEdits = withDeadLinks.has(path) ? relink(path, saved) : [];
    const relinked = applyTextEdits(saved, linkEdits);
    const keyEdits = withOldDialect.has(path) ? dialectEdits(relinked) : [];
    if (linkEdits.length + keyEdits.length === 0) continue;
    const content = applyTextEdits(relinked, keyEdits);
    fixes.push(describe(path, saved, linkEdits), describe(path, relinked, keyEdits));
    contents.set(path, content);
  }
  return { fixes: fixes.flat(), contents };
}

async function planRepairs(disk: Disk, checkout: Checkout | undefined, report: FolderReport): Promise<Repairs> {
  const { fixes, contents }: Repairs = report.source
    ? await planSourceRepairs(disk, checkout, report.source)
    : { fixes: [], contents: new Map() };
  for (const [path, edits] of report.renames) {
    // The offsets hold only for the saved text, so a file that was just repaired waits for the next run.
    if (contents.has(path)) continue;
    const saved = disk.read(path).toString();
    fixes.push(...describe(path, saved, edits));
    contents.set(path, applyTextEdits(saved, edits));
  }
  return { fixes, contents };
}

export async function repair(source: Project, { confirm, ...options }: RepairOptions): Promise<Repaired> {
  const confirmFixes = confirm && (({ fixes }: Repaired) => confirm(fixes));
  const outcome = await execute<Repaired>(source, { ...options, confirm: confirmFixes }, async () => {
    const [report, disk] = [await checkFolder(source, options), inspect(source.root)];
    const { fixes, contents } = await planRepairs(disk, source.checkout, report);
    const changes = [...contents].map(([path, content]) =>
      write(disk, "content", path, { kind: "file", content, mode: modeAt(disk, path) }),
    );
    const isEmpty = changes.length === 0;
    return {
      result: { report, fixes, applied: false },
      isEmpty,
      carryOut: async () => (isEmpty ? undefined : apply(disk, { changes })),
    };
  });
  const applied = outcome.applied && outcome.fixes.length > 0;
  return { ...outcome, applied, report: applied ? await checkFolder(source, options) : outcome.report };
}
