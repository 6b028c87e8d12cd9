import { quoteAll } from "../../core/base/words.js";
import type { Proposal, ProposeResult } from "../../schema/generated/output/propose.js";
import { findingLines } from "./findings.js";
import { paintPatch } from "./patch.js";
import { confirmWith } from "./prompts.js";
import { withScope } from "./scope.js";

function ownerLines({ owners }: Proposal): string[] {
  return owners.length > 0 ? [`  Owners: ${quoteAll(owners)}`] : [];
}

function filesOf({ kind, files, url }: Proposal): string {
  return quoteAll(files) + (kind === "folder" ? ` in \`${url}\`` : "");
}

function previewLines({ proposals, edits }: ProposeResult): string[] {
  return [
    ...proposals.flatMap((proposal) => [
      withScope(
        proposal.kind === "git"
          ? `Would push \`${proposal.branch}\` to \`${proposal.url}\``
          : `Would write ${filesOf(proposal)}`,
        proposal,
      ),
      ...ownerLines(proposal),
      paintPatch(proposal.patch),
    ]),
    ...(edits.length > 0 ? [`Would then install ${quoteAll(edits)} again`] : []),
  ];
}

function nextStep({ pullRequest, compareUrl, branch, into }: Proposal): string {
  if (pullRequest) return `  Pull request: ${pullRequest}`;
  if (compareUrl) return `  Open a pull request at ${compareUrl}`;
  return `  Ask for \`${branch}\` to be merged${into ? ` into \`${into}\`` : ""}`;
}

function proposalLines(proposal: Proposal): string[] {
  const { kind, url, branch, patchFile } = proposal;
  if (patchFile) {
    const where = url ? `a checkout of \`${url}\`` : "this project";
    return [`Wrote \`${patchFile}\`, for \`git apply\` in ${where}`, ...ownerLines(proposal)];
  }
  if (kind !== "git") return [`Wrote ${filesOf(proposal)}`];
  return [`Pushed ${filesOf(proposal)} to \`${url}\`, as \`${branch}\``, ...ownerLines(proposal), nextStep(proposal)];
}

export function outcomeLines({ proposals, restored }: ProposeResult): string[] {
  const isPushed = proposals.some(({ commit }) => commit);
  const later = isPushed ? "; once the branch is merged, `contexts update` brings the change" : "";
  const lines = [
    ...proposals.flatMap(proposalLines),
    ...(restored.length > 0 ? [`Installed ${quoteAll(restored)} again${later}`] : []),
  ];
  return lines.length > 0 ? lines : ["Nothing was changed"];
}

export function confirmProposals(preview: ProposeResult): Promise<boolean> {
  return confirmWith([...previewLines(preview), ...findingLines(preview.findings)], "Go on?");
}

export function proposeLines(result: ProposeResult, dryRun: boolean | undefined): string[] {
  if (result.applied) return outcomeLines(result);
  if (result.edits.length + result.proposals.length === 0) return ["Nothing to propose"];
  return dryRun ? previewLines(result) : ["Nothing was changed"];
}
