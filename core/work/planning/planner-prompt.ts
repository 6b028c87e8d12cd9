/** What a planner is told: the request, the units with their checks, and the context that bears on it. */
import { codeBlock, codeSpan } from "../../formats/markdown/inline.js";
import { bullets, joinSections, promptSection } from "../agents/prompt.js";
import type { Unit } from "../workspace/units.js";
import { PROJECT_REPO_ID } from "../workspace/workspace.js";
import type { InterviewRound } from "./interview.js";
import { unitsAffectedBy } from "./sizing.js";

export interface PlannerRequest {
  readonly request: string;
  readonly units: readonly Unit[];
  /** The folder of each repository, relative to the planner's working directory. */
  readonly folders: ReadonlyMap<string, string>;
  readonly context: readonly string[];
}

const MOST_UNITS = 100;

const INSTRUCTIONS = `Turn the request into a brief that others can work from. Read the context below and the code around you, and change nothing.
Choose the fewest units that must change. Write success criteria that can be checked, and say how each is verified.`;

const ANSWER = `Your last line is your answer, as one JSON object:

- \`brief\`: \`goal\` (one line), and those that apply of the lists \`successCriteria\`, \`nonGoals\`, \`constraints\`, \`assumptions\`, \`risks\`, \`desiredArtifacts\`, \`missingInputs\`, \`deferredDecisions\` and \`inputs\` (\`[{name, source, value}]\`).
- \`units\`: \`[{id, objective}]\`, each with its share of the work.
- \`route\`: "task" if one worker in one unit can do it, else "graph".
- \`gates\`: \`[{criterion, verificationMethod, gateType, command}]\`, one for each success criterion, which it repeats letter for letter. \`gateType\` is "blocking", "warning" or "informational". \`verificationMethod\` is "unit_test", "integration_test", "schema", "eval" or "trace", with a \`command\` that is one of the checks above, as no other is ever run; "review", for an agent that reads the change; or "manual_check" or "approval", for a person. Leave it out if nothing can verify the criterion.`;

const ASKING =
  "- `questions`: `[{question, recommendedAnswer}]`, the weightiest first, and only what neither the context nor the code can tell you. Draft the rest as if your recommendations were taken.";

const NOT_ASKING = "Ask nothing more. Put what is still open under `assumptions` or `deferredDecisions`.";

function unitLines({ request, units, folders }: PlannerRequest): string[] {
  const likely = new Set([...unitsAffectedBy(request, units).map(({ unit }) => unit), ...units]);
  const lines = [...likely].slice(0, MOST_UNITS).map(({ id, repository, hints, dependsOn, agent }) => {
    const folder = repository === PROJECT_REPO_ID ? undefined : folders.get(repository);
    const facts = Object.entries({
      in: folder ? [folder] : [],
      "known as": hints,
      after: dependsOn,
      checks: agent.checks,
    });
    const known = facts.flatMap(([label, all]) => (all.length > 0 ? `${label} ${all.map(codeSpan).join(", ")}` : []));
    return [codeSpan(id), ...known].join("; ");
  });
  const more = units.length - lines.length;
  return more > 0 ? [...lines, `${more} more: name such a one by the path of its folder`] : lines;
}

export function plannerPrompt(planner: PlannerRequest, { settled, draft, mayAsk }: InterviewRound): string {
  const answers = settled.map(({ question, answer, isAssumed }) =>
    answer ? `${question}\n${isAssumed ? "Assume" : "Answer"}: ${answer}` : `${question}\nLeft for later.`,
  );
  return joinSections([
    ...promptSection("You are the planner", [INSTRUCTIONS]),
    ...promptSection("Request", [codeBlock(planner.request)]),
    ...promptSection("Units", [bullets(unitLines(planner))]),
    ...promptSection("Context", planner.context),
    ...promptSection("Your last draft", [
      draft?.brief && codeBlock(JSON.stringify({ ...draft, questions: undefined }), "json"),
    ]),
    ...promptSection("Your questions so far", [bullets(answers)]),
    ...promptSection("How to end", [`${ANSWER}\n${mayAsk ? ASKING : `\n${NOT_ASKING}`}`]),
  ]);
}
