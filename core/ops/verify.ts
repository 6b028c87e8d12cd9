import type { VerifyResult } from "../../schema/generated/output/verify.js";
import { findSource } from "../authoring/find-source.js";
import { checkFolder } from "../authoring/verify/check-folder.js";
import type { RepairOptions } from "../authoring/verify/repair.js";
import { passes } from "../install/pipeline/findings.js";

export interface VerifyOptions extends RepairOptions {
  /** Warnings fail too. */
  readonly strict?: boolean;
  /** Make the safe repairs. The findings are then those that remain. */
  readonly fix?: boolean;
}

/** Checks the source that `cwd` lies in and, in a project, whether what agents read is still true. */
export async function verify(options: VerifyOptions = {}): Promise<VerifyResult> {
  const source = await findSource(options);
  const { report, fixes, applied } = options.fix
    ? await (await import("../authoring/verify/repair.js")).repair(source, options)
    : { report: await checkFolder(source, options), fixes: [], applied: false };
  const { findings, texts } = report;
  const { nodes = 0, mappings = 0, items } = report.source ?? {};
  const passed = passes(findings, options);
  const root = source.checkout?.prefix ?? ".";
  return { passed, root, nodes, mappings, items, texts, findings: [...findings], fixes, applied };
}
