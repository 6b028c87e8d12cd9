/** What follows a failed gate or an adverse verdict: a challenge, then fixers, then a person. */
import type { GateRecord, WorkerRecord } from "../../../schema/generated/run.js";
import type { ReviewFinding, WorkerResult } from "../../../schema/generated/worker-result.js";
import { normalizePath } from "../../base/paths.js";
import { count, slugOf } from "../../base/words.js";
import { createWriteChecker } from "../../contracts/policy/check-write.js";
import { codeBlock } from "../../formats/markdown/inline.js";
import { addWorker, unitsNamed } from "../execution/add-worker.js";
import { blockWorker, raiseNeed } from "../execution/needs.js";
import { type CommandReport, lastLines } from "../execution/run-command.js";
import { type RunContext, reportProgress } from "../execution/run-context.js";
import { type ApprovedPlan, repositoriesOf, unitsOf } from "../plan/approved-plan.js";
import { isReviewer } from "../records/roles.js";
import type { CommandGate } from "./run-gate.js";

const ADVERSE: readonly WorkerResult["verdict"][] = ["BLOCKED", "RED", "MISMATCH"];

const blockingOf = ({ findings = [] }: WorkerResult): ReviewFinding[] =>
  findings.filter(({ severity }) => severity === "blocking");

export const isAdverse = (result: WorkerResult): boolean =>
  ADVERSE.includes(result.verdict) || blockingOf(result).length > 0;

/** A judge that objects is done only once a verifier has refuted it. */
export function verdictOf(worker: WorkerRecord): string | undefined {
  const { status, result } = worker;
  return status === "done" && isReviewer(worker) && result && isAdverse(result) ? "findings refuted" : result?.verdict;
}

function describeFinding({ repository, file, line, description, fix }: ReviewFinding): string {
  const place = [repository, file && line ? `${file}:${line}` : file].filter(Boolean).join(" ");
  return `${place ? `\`${place}\`: ` : ""}${description}${fix ? ` Fix: ${fix}` : ""}`;
}

/** Those of `among` that the finding names and that may write its file; as many as it does not rule out. */
function unitsAtFault(
  approvedPlan: ApprovedPlan,
  among: readonly string[],
  { repository, file }: ReviewFinding,
): readonly string[] {
  const narrow = (all: readonly string[], some: readonly string[]): readonly string[] => (some.length > 0 ? some : all);
  const named = narrow(
    among,
    repository ? unitsNamed(approvedPlan, repository).filter((id) => among.includes(id)) : [],
  );
  const able = unitsOf(approvedPlan, named).filter(({ id, agent }) => {
    const charter = repositoriesOf(approvedPlan, [id])[0]?.charter;
    return file && charter && createWriteChecker(charter)(agent, normalizePath(file)).allowed;
  });
  return narrow(
    named,
    able.map(({ id }) => id),
  );
}

/** Returns the fixers, or nothing once the rounds are spent. */
function addFixers(
  runContext: RunContext,
  cause: WorkerRecord | GateRecord,
  failures: ReadonlyMap<string, string>,
): WorkerRecord[] | undefined {
  const round = (cause.rounds ?? 0) + 1;
  if (round > runContext.approvedPlan.settings.maxFixRounds) return undefined;
  Object.assign(cause, { status: "pending", rounds: round });
  reportProgress(runContext, `${cause.id}: sending ${count(failures.size, "fixer")} (round ${round})`);
  return [...failures].map(([unit, objective]) =>
    addWorker(
      runContext,
      { id: `fix-${slugOf(unit)}`, archetype: "fixer", units: [unit], dependsOn: [], objective },
      cause.id,
    ),
  );
}

const afterRounds = ({ rounds = 0 }: WorkerRecord | GateRecord): string => `after ${count(rounds, "round")} of fixes`;

export function handleGateResult(
  runContext: RunContext,
  gate: CommandGate,
  state: GateRecord,
  report: CommandReport,
): void {
  const { passed, outcome, tail } = report;
  Object.assign(state, { status: passed ? "passed" : "failed", evidence: outcome });
  reportProgress(runContext, `${gate.id}: ${outcome}`);
  if (passed || gate.gateType !== "blocking") return;
  const failure = `The gate \`${gate.id}\` failed: ${outcome}. Its output ends:\n\n${codeBlock(tail)}`;
  if (addFixers(runContext, state, new Map(gate.units.map((unit) => [unit, failure])))) return;
  const reason = `${outcome} ${afterRounds(state)}`;
  raiseNeed(runContext, { id: gate.id, kind: "gate", gate: gate.id, reason, details: lastLines(report) });
}

/** The blocking findings that stand; `undefined` while a verifier is yet to challenge them. */
function confirmedFindings(
  runContext: RunContext,
  judge: WorkerRecord,
  result: WorkerResult,
): ReviewFinding[] | undefined {
  const findings = blockingOf(result);
  if (judge.archetype !== "reviewer" || findings.length === 0) return findings;
  const id = `verify-${slugOf(judge.id)}-${judge.attempts.length}`;
  const verifier = runContext.run.record.workers.find((other) => other.parent === judge.id && other.id.startsWith(id));
  if (verifier) {
    const refuted = (verifier.result?.verdicts ?? []).flatMap(({ index, real }) => (real ? [] : index));
    return findings.filter((_, index) => !refuted.includes(index));
  }
  const list = findings.map((finding, index) => `- Finding ${index}: ${describeFinding(finding)}`).join("\n");
  const objective = `Challenge the findings of \`${judge.id}\`:\n\n${list}`;
  const addedWorkers = addWorker(
    runContext,
    { id, archetype: "verifier", units: judge.units, dependsOn: [], objective },
    judge.id,
  );
  Object.assign(judge, { status: "pending", dependsOn: [...judge.dependsOn, addedWorkers.id] });
  return undefined;
}

/** Returns whether an adverse verdict has come to nothing. If not, the judge waits for others or is blocked. */
export function handleVerdict(runContext: RunContext, judge: WorkerRecord, result: WorkerResult): boolean {
  const findings = confirmedFindings(runContext, judge, result);
  if (!findings) return false;
  if (findings.length === 0 && blockingOf(result).length > 0) return true;

  const faults = findings.length > 0 ? findings : (result.findings ?? []);
  const headline = `\`${judge.id}\` found the change ${result.verdict ?? "BLOCKED"}: ${result.summary}`;
  const blamed = faults.map((fault) => unitsAtFault(runContext.approvedPlan, judge.units, fault));
  const failures = judge.units.flatMap((unit): [string, string][] => {
    const own = faults.filter((_, index) => blamed[index]?.includes(unit));
    const text = [headline, ...own.map((fault) => `- ${describeFinding(fault)}`)].join("\n");
    return own.length > 0 || faults.length === 0 ? [[unit, text]] : [];
  });
  const fixers = addFixers(runContext, judge, new Map(failures));
  if (fixers) Object.assign(judge, { step: undefined, dependsOn: [...judge.dependsOn, ...fixers.map(({ id }) => id)] });
  else {
    const reason = `${result.verdict ?? "BLOCKED"} ${afterRounds(judge)}: ${result.summary}`;
    blockWorker(runContext, judge, { kind: "gate", reason, details: faults.map(describeFinding) });
  }
  return false;
}
