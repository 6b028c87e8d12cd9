import path from "node:path";
import type { Attempt } from "../../schema/generated/run.js";
import { own } from "../base/records.js";
import type { Orchestration } from "../manifest/orchestration.js";
import { type Assignment, contractOf } from "./contracts.js";
import { now } from "./records.js";
import { RESULT_SCHEMA } from "./result.js";
import { writes } from "./roles.js";
import { type Job } from "./runners/adapter.js";
import { callRunner, type Reply } from "./runners/call.js";
import type { Shift } from "./shift.js";
import { type Terms, unitsOf } from "./terms.js";

/** A role that the settings do not name takes after the one that it serves. */
const TAKES_AFTER: Readonly<Record<string, string>> = {
  fixer: "implementer",
  resolver: "implementer",
  verifier: "reviewer",
};

export function tuningOf(settings: Orchestration, archetype: string): Pick<Job, "model" | "effort" | "timeoutMs"> {
  const pick = (byRole: Readonly<Record<string, string>>): string | undefined =>
    own(byRole, archetype) ?? own(byRole, TAKES_AFTER[archetype] ?? "") ?? own(byRole, "default");
  return { model: pick(settings.agentModel), effort: pick(settings.agentEffort), timeoutMs: settings.timeout * 1000 };
}

/**
 * The agent by whose contract hooks may stop a stray write early. There is none for a worker that joins several, nor
 * where code is locked: a hook would refuse the change that the engine is to put to a person.
 */
function hookAgentOf(terms: Terms, worker: Assignment): string | undefined {
  const [unit, other] = unitsOf(terms, worker.units);
  const isLocked = unit?.contract.gates.some(({ verificationMethod }) => verificationMethod === "approval");
  return other || isLocked || unit?.kind === "repository" || worker.archetype === "resolver"
    ? undefined
    : unit?.agent.id;
}

/** Runs a worker's agent to its end, and notes on the attempt what that took. */
export async function askAgent(
  shift: Shift,
  worker: Assignment,
  { attempt, cwd, prompt, schema = RESULT_SCHEMA }: { attempt: Attempt; cwd: string; prompt: string; schema?: object },
): Promise<Reply> {
  const { run, terms, env, signal } = shift;
  const contract = contractOf(terms, worker);
  const reply = await callRunner(shift.runner(), {
    ...tuningOf(terms.settings, worker.archetype),
    archetype: worker.archetype,
    worker: worker.id,
    writes: writes(worker),
    commands: contract.gates.flatMap(({ command }) => command ?? []),
    logs: path.join(run.folder, attempt.logs),
    schema,
    contract,
    cwd,
    prompt,
    env: { ...env, CONTEXTS_AGENT: hookAgentOf(terms, worker) },
    signal,
  });
  Object.assign(attempt, { endedAt: now(), usage: reply.usage, failure: reply.failure });
  return reply;
}
