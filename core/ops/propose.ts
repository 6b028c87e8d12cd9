import type { ProposeResult } from "../../schema/generated/output/propose.js";
import { applyProposal, writePatches } from "../authoring/propose/apply-proposal.js";
import { type ProposeOptions, planProposals, refuseLeftOutEdits } from "../authoring/propose/plan.js";

export type { ProposeOptions };

/** Sends edits of installed text to the files that it was rendered from. */
export async function propose(options: ProposeOptions = {}): Promise<ProposeResult> {
  const plan = await planProposals(options);
  const preview: ProposeResult = {
    applied: false,
    edits: [...new Set(plan.asked.map(({ name }) => name))],
    proposals: plan.drafts.map(({ proposal }) => proposal),
    restored: [],
    findings: [...plan.notes],
  };
  if (options.dryRun || plan.asked.length + plan.drafts.length === 0) return preview;
  if (options.patch) return { ...preview, applied: true, proposals: await writePatches(plan) };
  await refuseLeftOutEdits(plan);
  if (options.confirm && !(await options.confirm(preview))) return preview;
  const findings = preview.findings.filter(({ code }) => code !== "added");
  return applyProposal(plan, { ...preview, findings }, options.message);
}
