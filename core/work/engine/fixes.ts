/** Handles a failed gate or verdict: a verifier checks the findings, then fixers are added, then a person is asked. */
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
import type { GateItem } from "./run-gate.js";

type FixCause = WorkerRecord | GateRecord;

const FAILING_VERDICTS: readonly WorkerResult["verdict"][] = ["BLOCKED", "RED", "MISMATCH"];

const blockingOf = ({ findings = [] }: WorkerResult): ReviewFinding[] =>
  findings.filter(({ severity }) => severity === "blocking");

export const isAdverse = (result: WorkerResult): boolean =>
  FAILING_VERDICTS.includes(result.verdict) || blockingOf(result).length > 0;

/** A reviewer with blocking findings is done only once a verifier has refuted them. */
export function verdictOf(worker: WorkerRecord): string | undefined {
  const { status, result } = worker;
  return status === "done" && isReviewer(worker) && result && isAdverse(result) ? "findings refuted" : result?.verdict;
}

function describeFinding({ repository, file, line, description, fix }: ReviewFinding): string {
  const place = [repository, file && line ? `${file}:${line}` : file].filter(Boolean).join(" ");
  return `${place ? `\`${place}\`: ` : ""}${description}${fix ? ` Fix: ${fix}` : ""}`;
}

/** Narrows `among` to the units that the finding names and that may write its file, unless that leaves none. */
function unitsAtFault(approvedPlan: ApprovedPlan, among: string[], { repository, file }: ReviewFinding): string[] {
  const inRepository = repository ? unitsNamed(approvedPlan, repository).filter((id) => among.includes(id)) : [];
  const named = inRepository.length > 0 ? inRepository : among;
  const writers = unitsOf(approvedPlan, named).filter(({ id, agent }) => {
    const policy = repositoriesOf(approvedPlan, [id])[0]?.charter;
    return file && policy && createWriteChecker(policy)(agent, normalizePath(file)).allowed;
  });
  return writers.length > 0 ? writers.map(({ id }) => id) : named;
}

export function addFixer(runContext: RunContext, unit: string, objective: string, parent: string): string {
  const id = `fix-${slugOf(unit)}`;
  return addWorker(runContext, { id, archetype: "fixer", units: [unit], dependsOn: [], objective }, parent).id;
}

/** Returns the fixers' ids, or `undefined` once `maxFixRounds` is reached. */
function addFixers(runContext: RunContext, cause: FixCause, failures: Map<string, string>): string[] | undefined {
  const round = (cause.rounds ?? 0) + 1;
  if (round > runContext.approvedPlan.settings.maxFixRounds) return undefined;
  Object.assign(cause, { status: "pending", rounds: round });
  reportProgress(runContext, `${cause.id}: sending ${count(failures.size, "fixer")} (round ${round})`);
  return [...failures].map(([unit, objective]) => addFixer(runContext, unit, objective, cause.id));
}

const afterRounds = ({ rounds = 0 }: FixCause): string => `after ${count(rounds, "round")} of fixes`;

export function handleGateResult(runContext: RunContext, { gate, state }: GateItem, report: CommandReport): void {
  const { passed, outcome, tail } = report;
  Object.assign(state, { status: passed ? "passed" : "failed", evidence: outcome });
  reportProgress(runContext, `${gate.id}: ${outcome}`);
  if (passed || gate.gateType !== "blocking") return;
  const failure = `The gate \`${gate.id}\` failed: ${outcome}. Its output ends:\n\n${codeBlock(tail)}`;
  if (addFixers(runContext, state, new Map(gate.units.map((unit) => [unit, failure])))) return;
  const reason = `${outcome} ${afterRounds(state)}`;
  raiseNeed(runContext, { id: gate.id, kind: "gate", gate: gate.id, reason, details: lastLines(report) });
}

/** The blocking findings that a verifier did not refute, or `undefined` until it has checked them. */
function confirmedFindings(runContext: RunContext, reviewer: WorkerRecord): ReviewFinding[] | undefined {
  const findings = blockingOf(reviewer.result as WorkerResult);
  if (reviewer.archetype !== "reviewer" || findings.length === 0) return findings;
  const id = `verify-${slugOf(reviewer.id)}-${reviewer.attempts.length}`;
  const { workers } = runContext.run.record;
  const verifier = workers.find((other) => other.parent === reviewer.id && other.id.startsWith(id));
  if (verifier) {
    const refuted = (verifier.result?.verdicts ?? []).flatMap(({ index, real }) => (real ? [] : index));
    return findings.filter((_, index) => !refuted.includes(index));
  }
  const list = findings.map((finding, index) => `- Finding ${index}: ${describeFinding(finding)}`).join("\n");
  const objective = `Challenge the findings of \`${reviewer.id}\`:\n\n${list}`;
  const { units } = reviewer;
  const added = addWorker(runContext, { id, archetype: "verifier", units, dependsOn: [], objective }, reviewer.id);
  Object.assign(reviewer, { status: "pending", dependsOn: [...reviewer.dependsOn, added.id] });
  return undefined;
}

/** Returns true if all blocking findings were refuted. Otherwise the reviewer waits for other workers or is blocked. */
export function handleVerdict(runContext: RunContext, reviewer: WorkerRecord, result: WorkerResult): boolean {
  const findings = confirmedFindings(runContext, reviewer);
  if (!findings) return false;
  if (findings.length === 0 && blockingOf(result).length > 0) return true;

  const faults = findings.length > 0 ? findings : (result.findings ?? []);
  const headline = `\`${reviewer.id}\` found the change ${result.verdict ?? "BLOCKED"}: ${result.summary}`;
  const blamed = faults.map((fault) => unitsAtFault(runContext.approvedPlan, reviewer.units, fault));
  const failures = reviewer.units.flatMap((unit): [string, string][] => {
    const own = faults.filter((_, index) => blamed[index]?.includes(unit));
    const text = [headline, ...own.map((fault) => `- ${describeFinding(fault)}`)].join("\n");
    return own.length > 0 || faults.length === 0 ? [[unit, text]] : [];
  });
  const fixers = addFixers(runContext, reviewer, new Map(failures));
  if (fixers) Object.assign(reviewer, { step: undefined, dependsOn: [...reviewer.dependsOn, ...fixers] });
  else {
    const reason = `${result.verdict ?? "BLOCKED"} ${afterRounds(reviewer)}: ${result.summary}`;
    blockWorker(runContext, reviewer, { kind: "gate", reason, details: faults.map(describeFinding) });
  }
  return false;
}
