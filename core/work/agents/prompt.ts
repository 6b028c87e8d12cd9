/** A worker's prompt holds its role, the spec, summaries of earlier work and its contract. It never holds a log. */
import type { Role } from "../../../schema/generated/plan.js";
import type { RunRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { describeAnswer } from "../../base/answers.js";
import { contractMarkdown } from "../../contracts/derive/markdown.js";
import { codeBlock } from "../../formats/markdown/inline.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import { type Assignment, contractTextsOf, workerContractOf } from "../plan/worker-contract.js";

const ROLE_INSTRUCTIONS: Readonly<Record<Exclude<Role, "planner">, string>> = {
  implementer: "Make your share of the change, with its tests. Others make theirs at the same time.",
  fixer: "Put right the failures below, at their cause. Do not weaken or remove a test to make it pass.",
  resolver: "Resolve the merge conflicts below so that the intent of both sides survives. Change nothing else.",
  researcher: "Study the code and report what the later workers need to know.",
  integrator:
    "Check that the parts of the change fit together: names, types, routes, events, versions. Your `verdict` is CONSISTENT or MISMATCH.",
  tester: "Check that tests prove each criterion, and add those that are missing. Your `verdict` is GREEN or RED.",
  reviewer: "Review the change against the spec and the context. Your `verdict` is PASS or BLOCKED.",
  verifier:
    "Try to refute each finding below by reading the code. Return `verdicts`: for each, its `index`, whether it is `real`, and your `reason`.",
};

const RESULT = `Do not commit: what you leave in the files is checked against your boundary, committed and tested for you.
Your last line is your report, as one JSON object:

{"status": "done" or "blocked", "summary": "at most 3 lines", "confidence": "low", "medium" or "high"}

Add what applies:
- \`changes\`, \`evidence\`, \`tests\`, \`unresolved\`: lists of short texts. If you are blocked, put your question in \`unresolved\`.
- \`verdict\`, with \`findings\`: \`[{severity: "blocking" | "should-fix" | "nit", description, repository, file, line, fix}]\`.
- \`spawn\`, to propose more work: \`[{name, archetype, brief, repository, dependsOn, inScope, newRisk}]\`.`;

export function promptSection(title: string, parts: readonly (string | undefined)[]): string[] {
  const present = parts.flatMap((part) => part || []);
  return present.length > 0 ? [`# ${title}`, ...present] : [];
}

export const joinSections = (sections: readonly string[]): string => `${sections.join("\n\n")}\n`;

export const bullets = (lines: readonly string[]): string =>
  lines.map((line) => `- ${line.replaceAll("\n", "\n  ")}`).join("\n");

function reportOf({ id, archetype, result }: WorkerRecord): string[] {
  if (!result) return [];
  const open = (result.unresolved ?? []).map((line) => `\nUnresolved: ${line}`).join("");
  return [`\`${id}\` (${archetype}${result.verdict ? `, ${result.verdict}` : ""}): ${result.summary}${open}`];
}

/** What has happened in the run that bears on a worker. */
export function runHistoryFor(record: RunRecord, worker: WorkerRecord): string[] {
  const before = record.workers.filter(
    ({ id, status, units }) =>
      status === "done" && (worker.dependsOn.includes(id) || units.some((unit) => worker.units.includes(unit))),
  );
  const answers = (record.decisions ?? []).filter(({ text }) => text).map(describeAnswer);
  const last = worker.attempts.at(-2);
  return [
    ...promptSection("Earlier workers' reports", [bullets(before.flatMap(reportOf))]),
    ...promptSection("Gates so far", [bullets(record.gates.flatMap(({ evidence }) => evidence ?? []))]),
    ...promptSection(`Your last attempt${last?.partial ? "" : ", whose changes were not kept"}`, [last?.failure]),
    ...promptSection("Answers from a person", [bullets(answers)]),
  ];
}

/** The contract, with the text that it says to read. How to end is for the prompt around it to say. */
export function contractSections(approvedPlan: ApprovedPlan, worker: Assignment): string[] {
  return [
    contractMarkdown({ ...workerContractOf(approvedPlan, worker), return: [] }),
    ...promptSection("Context", contractTextsOf(approvedPlan, worker)),
  ];
}

export function workerPrompt(approvedPlan: ApprovedPlan, worker: Assignment, history: readonly string[]): string {
  const { plan, spec } = approvedPlan;
  return joinSections([
    ...promptSection(`You are the ${worker.archetype} \`${worker.id}\``, [
      ROLE_INSTRUCTIONS[worker.archetype as keyof typeof ROLE_INSTRUCTIONS],
      worker.objective,
    ]),
    ...promptSection("Spec", [spec.trim() && codeBlock(spec, "markdown")]),
    ...promptSection("Brief", [plan.brief && codeBlock(JSON.stringify(plan.brief, undefined, 1), "json")]),
    ...history,
    ...contractSections(approvedPlan, { ...worker, objective: undefined }),
    ...promptSection("How to end", [RESULT]),
  ]);
}
