/** Has a planner agent draft a brief. */
import path from "node:path";
import type { PlannerAnswer } from "../../../schema/generated/planner-answer.js";
import type { Usage } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { modelSettingsOf } from "../agents/run-agent.js";
import { addUsage } from "../reports/summary.js";
import { callRunner } from "../runners/call.js";
import type { Runner } from "../runners/choose.js";
import type { RunWorkspace } from "../workspace/workspace.js";
import { unitsMatching } from "./from-brief.js";
import { type Ask, type BriefDraft, type InterviewRound, interview } from "./interview.js";
import { PLANNER_ANSWER_SCHEMA, readPlannerAnswer } from "./planner-answer.js";
import { type PlannerRequest, plannerPrompt } from "./planner-prompt.js";

export interface PlannerContext extends PlannerRequest, Pick<Session, "onProgress"> {
  readonly runner: Runner;
  readonly cwd: string;
  /** Gets a folder for each round. */
  readonly logs: string;
  readonly signal: AbortSignal;
  readonly ask?: Ask;
}

const PLANNER = "planner";

export async function draftBrief(
  workspace: RunWorkspace,
  planner: PlannerContext,
): Promise<{ drafted: BriefDraft; usage?: Usage }> {
  const { runner, request, units, cwd, signal } = planner;
  const usages: (Usage | undefined)[] = [];
  const logsOf = (round: number): string => path.join(planner.logs, `${PLANNER}.${round}`);
  const failed = (problem: string): ContextsError =>
    new ContextsError("no-answer", `the planner gave no brief: ${problem}`, {
      hint: `see \`${path.join(logsOf(usages.length), "stdout.log")}\`; then try again, or write a spec and run \`contexts plan <spec.md>\``,
    });

  async function consult(round: InterviewRound): Promise<PlannerAnswer> {
    const message = `${PLANNER}: ${round.draft ? "revising" : "drafting"} the brief with ${runner.name}`;
    planner.onProgress?.({ kind: "step", message });
    const reply = await callRunner(runner, {
      ...modelSettingsOf(workspace.settings, PLANNER),
      archetype: PLANNER,
      worker: PLANNER,
      writes: false,
      commands: [],
      logs: logsOf(usages.length + 1),
      schema: PLANNER_ANSWER_SCHEMA,
      contract: { agentId: PLANNER, archetype: PLANNER, objective: request, writeBoundary: { allow: [], deny: [] } },
      prompt: plannerPrompt(planner, round),
      env: process.env,
      cwd,
      signal,
    });
    usages.push(reply.usage);
    if (signal.aborted) throw new ContextsError("cancelled", "cancelled; nothing was changed");
    const read = reply.failure === undefined ? readPlannerAnswer(reply.answer) : { problem: reply.failure };
    if ("problem" in read) throw failed(read.problem);
    return read.answer;
  }
  const drafted = await interview(consult, planner.ask);
  if (!drafted) throw failed("it only asked questions");
  const unknown = drafted.units?.find((share) => units.length > 1 && unitsMatching(share, units).length === 0);
  if (unknown) throw failed(`it names \`${unknown.id}\`, which is no ${units[0]?.kind} that takes work`);
  return { drafted, usage: addUsage(usages) };
}
