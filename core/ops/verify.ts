import path from "node:path";
import type { Fix, VerifyResult } from "../../schema/generated/output/verify.js";
import { findSource } from "../authoring/find-source.js";
import { checkSource, type SourceReport } from "../authoring/verify/check.js";
import type { Session } from "../base/session.js";
import { apply } from "../install/disk/apply.js";
import { inspect } from "../install/disk/inspect.js";
import type { Project } from "../install/disk/project.js";
import { execute } from "../install/pipeline/execute.js";
import { passes } from "../install/pipeline/findings.js";
import { openFolder } from "../sources/folder.js";

export interface VerifyOptions extends Session {
  /** Warnings fail too. */
  readonly strict?: boolean;
  /** Make the safe repairs. The findings are then those that remain. */
  readonly fix?: boolean;
  readonly dryRun?: boolean;
  /** Asked before any repair is written. */
  readonly confirm?: (fixes: readonly Fix[]) => Promise<boolean>;
}

interface VerifyOutcome {
  readonly report: SourceReport;
  readonly fixes: readonly Fix[];
  readonly applied: boolean;
}

async function check({ root }: Project): Promise<SourceReport> {
  return checkSource(await openFolder(root), path.basename(root));
}

async function repair(source: Project, { confirm, ...options }: VerifyOptions): Promise<VerifyOutcome> {
  const { planRepairs } = await import("../authoring/verify/repair.js");
  const confirmFixes = confirm && (({ fixes }: VerifyOutcome) => confirm(fixes));
  const outcome = await execute<VerifyOutcome>(source, { ...options, confirm: confirmFixes }, async () => {
    const [report, disk] = [await check(source), inspect(source.root)];
    const { fixes, changes } = await planRepairs(disk, source.checkout, report);
    const isEmpty = changes.length === 0;
    return {
      result: { report, fixes, applied: false },
      isEmpty,
      carryOut: async () => (isEmpty ? undefined : apply(disk, { changes })),
    };
  });
  const applied = outcome.applied && outcome.fixes.length > 0;
  return { ...outcome, applied, report: applied ? await check(source) : outcome.report };
}

/** Checks the manifest and the tree of the source that `cwd` lies in. */
export async function verify(options: VerifyOptions = {}): Promise<VerifyResult> {
  const source = await findSource(options);
  const { report, fixes, applied } = options.fix
    ? await repair(source, options)
    : { report: await check(source), fixes: [], applied: false };
  const { findings, nodes, mappings } = report;
  const passed = passes(findings, options);
  const root = source.checkout?.prefix ?? ".";
  return { passed, root, nodes, mappings, findings: [...findings], fixes: [...fixes], applied };
}
