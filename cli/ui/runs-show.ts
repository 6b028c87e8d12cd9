import { describeAnswer } from "../../core/base/answers.js";
import { oneLine } from "../../core/base/one-line.js";
import { describeUsage } from "../../core/base/usage-text.js";
import { count } from "../../core/base/words.js";
import { nextCommands } from "../../core/work/reports/explain.js";
import { countUnpriced } from "../../core/work/reports/summary.js";
import type { GateView, RunView, WorkerView } from "../../schema/generated/output/run.js";
import type { RunExplanation } from "../../schema/generated/output/runs.js";
import { graphLines } from "./graph.js";
import { commandLines, joinSections, listSection, planLines, titledSection } from "./plan.js";
import { needLines, obstacleLines } from "./run.js";
import { describeTotal } from "./runs.js";
import { table } from "./table.js";
import { paint } from "./terminal.js";

function paintStatus(status: string): string {
  if (["done", "passed", "shipped"].includes(status)) return paint("green", status);
  if (["blocked", "failed", "denied"].includes(status)) return paint("red", status);
  return paint(status === "running" ? "cyan" : status === "pending" ? "dim" : "yellow", status);
}

function labelOf(worker: WorkerView): string {
  const { status, step, result, attempts, parent } = worker;
  const tries = attempts.length > 1 ? `${attempts.length} attempts, ` : "";
  return [
    paintStatus(status),
    step && `(${step})`,
    attempts.at(-1)?.failure === "interrupted" && status === "pending" && "(interrupted)",
    result?.verdict,
    attempts.length > 0 && paint("dim", tries + describeUsage(worker)),
    parent && paint("dim", `(added for ${parent})`),
  ]
    .filter(Boolean)
    .join(" ");
}

function reportLines({ workers, decisions }: RunView): string[] {
  const rows = workers.flatMap(({ id, result }) => (result ? [[id, oneLine(result.summary)]] : []));
  return joinSections([
    titledSection("Reports:", table(rows, "  ")),
    listSection("Answers:", decisions.map(describeAnswer)),
  ]);
}

function gateRows({ id, status, criterion, gateType, evidence }: GateView): string[][] {
  const claim = oneLine(criterion) + (gateType === "blocking" ? "" : ` (${gateType})`);
  return [[id, status, claim], ...(evidence ? [["", "", paint("dim", oneLine(evidence))]] : [])];
}

function branchLines({ repositories }: RunView): string[] {
  const rows = repositories.map(({ id, branch, base, start, tip, worktree, shipped }) => {
    const where = worktree ?? (start === tip ? "unchanged" : "");
    return [id, `${branch} → ${base}`, shipped ? `shipped ${shipped.pullRequest ?? shipped.compareUrl ?? ""}` : where];
  });
  return titledSection("Branches:", table(rows, "  "));
}

function nextLines(commands: readonly string[]): string[] {
  return commands.length > 0 ? [`Next: ${commands.map((command) => `\`${command}\``).join(", then ")}`] : [];
}

function closingLines(view: RunView): string[] {
  const { status, approval, planFile, needsHuman } = view;
  if (status === "needsHuman" && needsHuman.length > 0 && !view.item) return obstacleLines(view);
  return [
    ...(status === "waiting" ? [`It waits for approval. To change the plan, edit \`${planFile}\``] : []),
    ...(status === "approved" || status === "denied" ? [`It was ${status} by ${approval?.by}`] : []),
    ...needsHuman.flatMap(needLines),
    ...nextLines(nextCommands(view)),
  ];
}

export function showLines(view: RunView): string[] {
  const { id, kind, title, status, workers, gates } = view;
  if (["waiting", "approved", "denied"].includes(status)) {
    return joinSections([planLines(view), reportLines(view), closingLines(view)]);
  }
  const spent =
    kind === "task"
      ? "a task"
      : `${count(workers.length, "worker")}, ${describeTotal({ ...view, unpriced: countUnpriced(workers) })}`;
  return joinSections([
    [`${paint("bold", id)}: ${oneLine(title)}`, `${paintStatus(status)}: ${spent}`],
    graphLines(view, labelOf),
    reportLines(view),
    titledSection("Gates:", table(gates.flatMap(gateRows), "  ")),
    commandLines(view),
    branchLines(view),
    closingLines(view),
  ]);
}

export function explanationLines({ id, name, status, shape, course, needsHuman, next }: RunExplanation): string[] {
  return [
    `${paint("bold", name ?? id)}: ${paintStatus(status)}`,
    ...listSection(name ? "Its part:" : "The plan:", shape),
    ...listSection("So far:", course),
    ...needsHuman.flatMap(needLines),
    ...nextLines(next),
  ];
}
