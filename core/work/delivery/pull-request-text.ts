/** The title and body of a run's pull request. Agents and specs wrote most of it, so it is escaped. */
import type { Brief } from "../../../schema/generated/plan.js";
import type { RunRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { oneLine } from "../../base/one-line.js";
import { escapeMentions } from "../../formats/markdown/escape-mentions.js";
import { codeBlock } from "../../formats/markdown/inline.js";
import { withoutSecrets } from "../../install/trust/secrets.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";

const LONGEST_TITLE = 200;
/** Three of these stay below GitHub's 65,536 characters. */
const LONGEST_PART = 15_000;

function briefLines({ goal, successCriteria, nonGoals, assumptions, deferredDecisions }: Brief): string[] {
  const lists = { Criteria: successCriteria, "Not goals": nonGoals, Assumed: assumptions, Deferred: deferredDecisions };
  return [
    goal,
    ...Object.entries(lists).flatMap(([name, list]) =>
      list?.length ? ["", `${name}:`, ...list.map((line) => `- ${line}`)] : [],
    ),
  ];
}

function workerLines({ id, archetype, status, result }: WorkerRecord): string[] {
  if (status !== "done" || !result) return [];
  return [`${id} (${archetype}): ${result.summary}`, ...(result.unresolved ?? []).map((one) => `- Unresolved: ${one}`)];
}

export async function describePullRequest(
  { id, title, workers, gates }: RunRecord,
  { plan }: ApprovedPlan,
): Promise<{ title: string; body: string }> {
  const parts = {
    Brief: briefLines(plan.brief ?? { goal: title }),
    Workers: workers.flatMap(workerLines),
    Gates: plan.gates.flatMap(({ id: gate, criterion }) => {
      const { status, evidence } = gates.find((state) => state.id === gate) ?? {};
      return [`${status}: ${criterion}`, ...(evidence ? [`  ${evidence}`] : [])];
    }),
  };
  const shown = await withoutSecrets({ title, parts });
  const sections = Object.entries(shown.parts).flatMap(([name, lines]) =>
    lines.length > 0 ? [`## ${name}`, codeBlock(escapeMentions(lines.join("\n"), LONGEST_PART), "text")] : [],
  );
  return {
    title: escapeMentions(oneLine(shown.title), LONGEST_TITLE),
    body: [`The work of agents in the \`contexts\` run \`${id}\`.`, ...sections].join("\n\n"),
  };
}
