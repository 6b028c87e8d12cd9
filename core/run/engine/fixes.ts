/** What follows a failed gate or an adverse verdict: a challenge, then fixers, then a person. */
import type { GateRecord, WorkerRecord } from "../../../schema/generated/run.js";
import type { ReviewFinding, WorkerResult } from "../../../schema/generated/worker-result.js";
import { normalizePath } from "../../base/paths.js";
import { count, slugOf } from "../../base/words.js";
import { createJudge } from "../../contract/judge.js";
import { codeBlock } from "../../markdown/inline.js";
import { type CommandReport, lastLines } from "../command.js";
import type { CommandGate } from "../gate.js";
import { judges } from "../roles.js";
import { announce, type Shift } from "../shift.js";
import { repositoriesOf, type Terms, unitsOf } from "../terms.js";
import { hire, unitsNamed } from "./hire.js";
import { block, raise } from "./needs.js";

const ADVERSE: readonly WorkerResult["verdict"][] = ["BLOCKED", "RED", "MISMATCH"];

const blockingOf = ({ findings = [] }: WorkerResult): ReviewFinding[] =>
  findings.filter(({ severity }) => severity === "blocking");

export const isAdverse = (result: WorkerResult): boolean =>
  ADVERSE.includes(result.verdict) || blockingOf(result).length > 0;

/** A judge that objects is done only once a verifier has refuted it. */
export function verdictOf(worker: WorkerRecord): string | undefined {
  const { status, result } = worker;
  return status === "done" && judges(worker) && result && isAdverse(result) ? "findings refuted" : result?.verdict;
}

function describeFinding({ repository, file, line, description, fix }: ReviewFinding): string {
  const place = [repository, file && line ? `${file}:${line}` : file].filter(Boolean).join(" ");
  return `${place ? `\`${place}\`: ` : ""}${description}${fix ? ` Fix: ${fix}` : ""}`;
}

/** Those of `among` that the finding names and that may write its file; as many as it does not rule out. */
function unitsAtFault(terms: Terms, among: readonly string[], { repository, file }: ReviewFinding): readonly string[] {
  const narrow = (all: readonly string[], some: readonly string[]): readonly string[] => (some.length > 0 ? some : all);
  const named = narrow(among, repository ? unitsNamed(terms, repository).filter((id) => among.includes(id)) : []);
  const able = unitsOf(terms, named).filter(({ id, agent }) => {
    const charter = repositoriesOf(terms, [id])[0]?.charter;
    return file && charter && createJudge(charter)(agent, normalizePath(file)).allowed;
  });
  return narrow(
    named,
    able.map(({ id }) => id),
  );
}

/** Returns the fixers, or nothing once the rounds are spent. */
function sendFixers(
  shift: Shift,
  cause: WorkerRecord | GateRecord,
  failures: ReadonlyMap<string, string>,
): WorkerRecord[] | undefined {
  const round = (cause.rounds ?? 0) + 1;
  if (round > shift.terms.settings.maxFixRounds) return undefined;
  Object.assign(cause, { status: "pending", rounds: round });
  announce(shift, `${cause.id}: sending ${count(failures.size, "fixer")} (round ${round})`);
  return [...failures].map(([unit, objective]) =>
    hire(shift, { id: `fix-${slugOf(unit)}`, archetype: "fixer", units: [unit], dependsOn: [], objective }, cause.id),
  );
}

const afterRounds = ({ rounds = 0 }: WorkerRecord | GateRecord): string => `after ${count(rounds, "round")} of fixes`;

export function followGate(shift: Shift, gate: CommandGate, state: GateRecord, report: CommandReport): void {
  const { passed, outcome, tail } = report;
  Object.assign(state, { status: passed ? "passed" : "failed", evidence: outcome });
  announce(shift, `${gate.id}: ${outcome}`);
  if (passed || gate.gateType !== "blocking") return;
  const failure = `The gate \`${gate.id}\` failed: ${outcome}. Its output ends:\n\n${codeBlock(tail)}`;
  if (sendFixers(shift, state, new Map(gate.units.map((unit) => [unit, failure])))) return;
  const reason = `${outcome} ${afterRounds(state)}`;
  raise(shift, { id: gate.id, kind: "gate", gate: gate.id, reason, details: lastLines(report) });
}

/** The blocking findings that stand; `undefined` while a verifier is yet to challenge them. */
function standingFindings(shift: Shift, judge: WorkerRecord, result: WorkerResult): ReviewFinding[] | undefined {
  const findings = blockingOf(result);
  if (judge.archetype !== "reviewer" || findings.length === 0) return findings;
  const id = `verify-${slugOf(judge.id)}-${judge.attempts.length}`;
  const verifier = shift.run.record.workers.find((other) => other.parent === judge.id && other.id.startsWith(id));
  if (verifier) {
    const refuted = (verifier.result?.verdicts ?? []).flatMap(({ index, real }) => (real ? [] : index));
    return findings.filter((_, index) => !refuted.includes(index));
  }
  const list = findings.map((finding, index) => `- Finding ${index}: ${describeFinding(finding)}`).join("\n");
  const objective = `Challenge the findings of \`${judge.id}\`:\n\n${list}`;
  const hired = hire(shift, { id, archetype: "verifier", units: judge.units, dependsOn: [], objective }, judge.id);
  Object.assign(judge, { status: "pending", dependsOn: [...judge.dependsOn, hired.id] });
  return undefined;
}

/** Returns whether an adverse verdict has come to nothing. If not, the judge waits for others or is blocked. */
export function followVerdict(shift: Shift, judge: WorkerRecord, result: WorkerResult): boolean {
  const findings = standingFindings(shift, judge, result);
  if (!findings) return false;
  if (findings.length === 0 && blockingOf(result).length > 0) return true;

  const faults = findings.length > 0 ? findings : (result.findings ?? []);
  const headline = `\`${judge.id}\` found the change ${result.verdict ?? "BLOCKED"}: ${result.summary}`;
  const blamed = faults.map((fault) => unitsAtFault(shift.terms, judge.units, fault));
  const failures = judge.units.flatMap((unit): [string, string][] => {
    const own = faults.filter((_, index) => blamed[index]?.includes(unit));
    const text = [headline, ...own.map((fault) => `- ${describeFinding(fault)}`)].join("\n");
    return own.length > 0 || faults.length === 0 ? [[unit, text]] : [];
  });
  const fixers = sendFixers(shift, judge, new Map(failures));
  if (fixers) Object.assign(judge, { step: undefined, dependsOn: [...judge.dependsOn, ...fixers.map(({ id }) => id)] });
  else {
    const reason = `${result.verdict ?? "BLOCKED"} ${afterRounds(judge)}: ${result.summary}`;
    block(shift, judge, { kind: "gate", reason, details: faults.map(describeFinding) });
  }
  return false;
}
