/** A contract as a prompt. */
import type { Contract, Gate } from "../../../schema/generated/output/contract.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import type { DerivedContract } from "./contract.js";

const LONGEST_LIST = 40;

function bullets(lines: readonly string[], most = LONGEST_LIST): string {
  const more = lines.length > most ? [`${lines.length - most} more, which \`--json\` lists`] : [];
  return [...lines.slice(0, most), ...more].map((line) => `- ${line}`).join("\n");
}

function gateLine({ criterion, command }: Gate): string {
  return command ? `${criterion}: ${codeSpan(command)}` : criterion;
}

function boundaryParts({ writeBoundary, limits }: Contract): string[] {
  const { allow, deny, untilFirstMerge, withApproval, note } = writeBoundary;
  if (allow.length === 0) return ["## Write boundary", `You may write nothing. ${note}`];
  return [
    "## Write boundary",
    `You may write these paths, and should need at most ${limits.maxFiles} files:`,
    bullets(allow.map(codeSpan)),
    `Except these (where owned folders nest, the deepest decides): ${deny.map(codeSpan).join(", ")}`,
    ...(withApproval
      ? [
          `These are open to you all the same, and a person approves each change: ${withApproval.map(codeSpan).join(", ")}`,
        ]
      : []),
    ...(untilFirstMerge
      ? [
          `Only until your scope's first merge, neither another owner nor your \`deny\` list closes these: ${untilFirstMerge.map(codeSpan).join(", ")}`,
        ]
      : []),
    "For a change anywhere else, stop and name its owner, whom `contexts why <path>` shows.",
  ];
}

/** The terms alone, with the paths to read but not their text. With nothing in `return`, they ask for no report. */
export function contractMarkdown(contract: Contract): string {
  const { agentId, archetype, objective, read, mayDiscover, mustNotAssume, gates, hash } = contract;
  const section = (title: string, lines: readonly string[], most?: number): string[] =>
    lines.length > 0 ? [`## ${title}`, bullets(lines, most)] : [];
  return [
    `# Contract of ${codeSpan(agentId)} (${archetype})`,
    objective,
    ...boundaryParts(contract),
    ...section("Gates", gates.map(gateLine), gates.length),
    ...section("Do not assume", mustNotAssume),
    ...section(
      "Read",
      read.map(({ path, reason }) => `${codeSpan(path)} (${reason})`),
      read.length,
    ),
    ...section("Open when the task needs it", mayDiscover.map(codeSpan)),
    ...(contract.return.length > 0
      ? ["## Return", `End with a report under these headings: ${contract.return.join(", ")}.`]
      : []),
    `Contract hash: ${hash}`,
  ].join("\n\n");
}

export function promptMarkdown({ contract, excerpts }: DerivedContract): string {
  const texts = excerpts.length > 0 ? ["# Context", ...excerpts.map(({ text }) => text)] : [];
  return [contractMarkdown(contract), ...texts].join("\n\n");
}
