/** The table that a run with `-r` ends in. */
import { count } from "../../core/base/words.js";
import { exitCodeOf, type FleetResult, type Report } from "../../core/install/fleet/run-in-repos.js";
import type { CommandOutcome } from "../command.js";
import { hintLines } from "../ui/errors.js";
import { table } from "../ui/table.js";
import { paint } from "../ui/terminal.js";

export interface FleetRow {
  /** One or two words, by which the last line counts the repos. */
  readonly state: string;
  /** The first stands in the row, and the rest below it. */
  readonly lines: readonly string[];
}

export type DescribeResult<Result> = (result: Result) => FleetRow;

function rowOf<Result>(report: Report<Result>, describe: DescribeResult<Result>): FleetRow {
  const { error, result, skipped, cloned } = report;
  if (error) return { state: "failed", lines: [...error.message.split("\n"), ...hintLines(error.hint)] };
  if (result === undefined && skipped === undefined) return { state: "would clone", lines: [] };
  const row = result === undefined ? { state: "skipped", lines: [skipped ?? ""] } : describe(result);
  return cloned ? { ...row, state: "cloned" } : row;
}

/** Failures come last, where they stay on the screen. */
export function fleetLines<Result>({ projects }: FleetResult<Result>, describe: DescribeResult<Result>): string[] {
  const rows = projects
    .toSorted((a, b) => Number(b.ok) - Number(a.ok))
    .map((report) => ({ ...report, ...rowOf(report, describe) }));
  const cells = rows.flatMap(({ path, state, lines }) => {
    const [first = "", ...rest] = lines.flatMap((line) => line.split("\n"));
    return [[path, state, first], ...rest.map((line) => ["", "", line])];
  });
  const tally = new Map<string, number>();
  for (const { state } of rows) tally.set(state, (tally.get(state) ?? 0) + 1);
  const summary = `${count(rows.length, "repo")}: ${[...tally].map(([state, sum]) => `${sum} ${state}`).join(", ")}`;
  return [
    ...table([["REPO", "STATE", "DETAIL"], ...cells]),
    rows.every(({ ok }) => ok) ? summary : paint("red", summary),
  ];
}

export function fleetOutcome<Result>(fleet: FleetResult<Result>, describe: DescribeResult<Result>): CommandOutcome {
  const exitCode = exitCodeOf(fleet);
  return { data: fleet, ok: exitCode === 0, exitCode, text: () => fleetLines(fleet, describe) };
}
