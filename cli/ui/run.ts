import { describeAdditions } from "../../core/base/answers.js";
import { EXIT_CODES } from "../../core/base/error.js";
import { describeUsage } from "../../core/base/usage-text.js";
import { count, quoteAll } from "../../core/base/words.js";
import { isQuestion } from "../../core/work/execution/needs.js";
import type { RunView } from "../../schema/generated/output/run.js";
import type { Need } from "../../schema/generated/run.js";
import type { CommandOutcome } from "../command.js";
import { shorten } from "./table.js";
import { paint } from "./terminal.js";

export function needLines({ id, kind, reason, details = [], additions }: Need): string[] {
  const texts = [reason, ...details, ...describeAdditions(additions)];
  const [first, ...rest] = texts.flatMap((text) => text.split("\n"));
  const lines = rest.map((line) => `  ${line}`);
  return [`${paint("yellow", `${kind}:`)} \`${id}\`: ${first}`, ...(kind === "proposal" ? lines : shorten(lines))];
}

/** What keeps a run from finishing, and the commands that continue it. */
export function obstacleLines({ id, workers, needsHuman }: RunView): string[] {
  const skipped = workers.flatMap((worker) => (worker.status === "skipped" ? worker.id : []));
  const questions = needsHuman.filter(isQuestion);
  const lines = needsHuman.flatMap((need) => {
    const worktree = need.kind === "proposal" ? undefined : workers.find((worker) => worker.id === need.worker)?.desk;
    return [...needLines(need), ...(worktree ? [`  Its files are in ${worktree}`] : [])];
  });
  if (skipped.length > 0) lines.push(`Skipped: ${quoteAll(skipped)}`);
  if (questions.length > 0) {
    lines.push(`Say yes with \`contexts approve ${id}\`, or no with \`--deny\`, then run it again`);
  }
  if (questions.length < needsHuman.length) lines.push(`Try again with \`contexts run ${id} [--answer "…"]\``);
  return lines;
}

function runLines(view: RunView): string[] {
  const { id, status, workers, gates, repositories } = view;
  const done = workers.filter((worker) => worker.status === "done").length;
  const passed = gates.filter((gate) => gate.status === "passed").length;
  const tally = `${done} of ${count(workers.length, "worker")} done, ${passed} of ${count(gates.length, "gate")} passed (${describeUsage(view)})`;
  if (status === "cancelled") return [`Cancelled \`${id}\`: ${tally}`, `Resume it with \`contexts run ${id}\``];
  if (status !== "done") return [`\`${id}\` needs a person: ${tally}`, ...obstacleLines(view)];
  const warnings = gates
    .filter((gate) => gate.status === "failed")
    .map(({ gateType, criterion, evidence }) => `${paint("yellow", `${gateType}:`)} ${criterion}: ${evidence}`);
  const branches = new Set(repositories.flatMap(({ branch, start, tip }) => (start === tip ? [] : branch)));
  const next = `The work is on ${quoteAll(branches)}; ship it with \`contexts ship ${id}\``;
  return [...warnings, `Finished \`${id}\`: ${tally}`, branches.size > 0 ? next : "No file was changed"];
}

export function runOutcome(view: RunView): CommandOutcome {
  const exitCode = view.status === "cancelled" ? EXIT_CODES.cancelled : undefined;
  return { data: view, ok: view.status === "done", exitCode, text: () => runLines(view) };
}
