/** A task as a plan, and as the text that its agent reads. */
import type { PlannedGate } from "../../../schema/generated/plan.js";
import { shellWord } from "../../base/shell.js";
import { freeName, slugOf } from "../../base/words.js";
import { type Agent, isReadOnlyAgent, namedAgents } from "../../contracts/policy/agents.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import { contractSections, joinSections, promptSection } from "../agents/prompt.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import type { PlanDraft } from "../plan/plan-file.js";
import { type Assignment, workerContractOf } from "../plan/worker-contract.js";
import { agentUnitId } from "../workspace/units.js";
import type { Task } from "./find.js";

export function draftTask(agent: Agent, description: string): PlanDraft {
  const units = namedAgents(agent).map(({ id }) => agentUnitId(id));
  const gates = agent.checks.map(
    (command, index): PlannedGate => ({
      id: `check-${index + 1}`,
      criterion: "The check passes",
      verificationMethod: "unit_test",
      gateType: "blocking",
      units,
      command,
    }),
  );
  const id = freeName(slugOf(agent.id) || "agent", (name) => gates.some((gate) => gate.id === name));
  // A read-only role would forbid even the paths that `allow` opens to the agent.
  const archetype = agent.allow.length > 0 && isReadOnlyAgent(agent) ? "implementer" : agent.archetype;
  const workers = [{ id, archetype, units, dependsOn: [], objective: agent.objective }];
  return {
    plan: { version: 1, title: description, route: "task", complexity: "simple", workers, gates },
    spec: `${description}\n`,
  };
}

export function taskText({ agent, entry }: Task, approvedPlan: ApprovedPlan): string {
  const worker = approvedPlan.plan.workers[0] as Assignment;
  const check = `contexts check --agent ${shellWord(agent)} --base ${shellWord(entry.base)}`;
  return joinSections([
    ...promptSection("Task", [approvedPlan.spec.trim()]),
    ...contractSections(approvedPlan, worker),
    ...promptSection("How to end", [
      "Commit or not, as you like: all that is in this worktree counts, but for this file and what git ignores.",
      `${codeSpan(check)} tells you whether you are inside the boundary.`,
      `When the work is done, report under these headings: ${workerContractOf(approvedPlan, worker).return.join(", ")}.`,
      "The user then runs `contexts task complete`, which runs the gates and merges.",
    ]),
  ]);
}
