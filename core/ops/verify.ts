import type { VerifyResult } from "../../schema/generated/output/verify.js";
import { findSource } from "../authoring/find-source.js";
import { checkFolder } from "../authoring/verify/check.js";
import type { RepairOptions } from "../authoring/verify/repair.js";
import { passes } from "../install/pipeline/findings.js";

export interface VerifyOptions extends RepairOptions {
  /** Warnings fail too. */
  readonly strict?: boolean;
  /** Make the safe repairs. The findings are then those that remain. */
  readonly fix?: boolean;
}

/** Checks the manifest, the tree and the items of the source that `cwd` lies in. */
export async function verify(options: VerifyOptions = {}): Promise<VerifyResult> {
  const source = await findSource(options);
  const { report, fixes, applied } = options.fix
    ? await (await import("../authoring/verify/repair.js")).repair(source, options)
    : { report: await checkFolder(source), fixes: [], applied: false };
  const { findings, nodes, mappings, items } = report;
  const passed = passes(findings, options);
  const root = source.checkout?.prefix ?? ".";
  return { passed, root, nodes, mappings, items, findings: [...findings], fixes, applied };
}
