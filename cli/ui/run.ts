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

/** What stands between a run and its end, and the commands that move it on. */
export function obstacleLines({ id, workers, needsHuman }: RunView): string[] {
  const skipped = workers.flatMap((worker) => (worker.status === "skipped" ? worker.id : []));
  const questions = needsHuman.filter(isQuestion);
  return [
    ...needsHuman.flatMap((need) => {
      const desk = need.kind === "proposal" ? undefined : workers.find((worker) => worker.id === need.worker)?.desk;
      return [...needLines(need), ...(desk ? [`  Its files are in ${desk}`] : [])];
    }),
    ...(skipped.length > 0 ? [`Skipped: ${quoteAll(skipped)}`] : []),
    ...(questions.length > 0
      ? [`Say yes with \`contexts approve ${id}\`, or no with \`--deny\`, then run it again`]
      : []),
    ...(questions.length < needsHuman.length ? [`Try again with \`contexts run ${id} [--answer "…"]\``] : []),
  ];
}

function runLines(view: RunView): string[] {
  const { id, status, workers, gates, repositories } = view;
  const done = workers.filter((worker) => worker.status === "done").length;
  const passed = gates.filter((gate) => gate.status === "passed").length;
  const tally = `${done} of ${count(workers.length, "worker")} done, ${passed} of ${count(gates.length, "gate")} passed (${describeUsage(view)})`;
  if (status === "cancelled") return [`Cancelled \`${id}\`: ${tally}`, `Resume it with \`contexts run ${id}\``];
  if (status !== "done") return [`\`${id}\` needs a person: ${tally}`, ...obstacleLines(view)];
  const warnings = gates.filter((gate) => gate.status === "failed");
  const branches = new Set(repositories.flatMap(({ branch, start, tip }) => (start === tip ? [] : branch)));
  return [
    ...warnings.map(
      ({ gateType, criterion, evidence }) => `${paint("yellow", `${gateType}:`)} ${criterion}: ${evidence}`,
    ),
    `Finished \`${id}\`: ${tally}`,
    branches.size > 0
      ? `The work is on ${quoteAll(branches)}; ship it with \`contexts ship ${id}\``
      : "No file was changed",
  ];
}

export function runOutcome(view: RunView): CommandOutcome {
  const exitCode = view.status === "cancelled" ? EXIT_CODES.cancelled : undefined;
  return { data: view, ok: view.status === "done", exitCode, text: () => runLines(view).join("\n") };
}
