/** Each subcommand loads its operation when it is called, so that a list does not pay for the engine. */
import { type CommandFamily, defineSubcommand } from "../command.js";
import { OFFLINE, WRITE_FLAGS } from "../flags.js";
import { cancellationLine, cleaningLines, confirmCleaning, runsListOutcome } from "../ui/runs.js";
import { logsOutcome, printLog } from "../ui/runs-logs.js";
import { wholeNumber } from "../values.js";

const list = defineSubcommand({
  summary: "List runs and tasks, with their time, tokens and cost",
  flags: {},
  examples: ["runs", "runs list --json"],
  async run({ session }) {
    const { runsList } = await import("../../core/ops/runs/list.js");
    return runsListOutcome(await runsList(session));
  },
});

const show = defineSubcommand({
  summary: "Show a run's workers, gates and commands",
  args: "[id]",
  offers: ["runs"],
  flags: OFFLINE,
  examples: ["runs show checkout-v2"],
  async run({ args: [id], session }) {
    const { runsShow } = await import("../../core/ops/runs/show.js");
    const { showLines } = await import("../ui/runs-show.js");
    const view = await runsShow({ ...session, id });
    return { data: view, text: () => showLines(view) };
  },
});

const logs = defineSubcommand({
  summary: "List a run's logs, or print a worker's or a gate's",
  args: "[id] [worker|gate]",
  offers: ["runs"],
  flags: {
    attempt: { value: "number", description: "Which attempt (default: the last)" },
    showPrompt: { description: "Print what the agent was told" },
    follow: { short: "f", description: "Keep printing until the attempt ends" },
  },
  examples: [
    "runs logs checkout-v2",
    "runs logs checkout-v2 api -f",
    "runs logs checkout-v2 api --attempt 1 --show-prompt",
  ],
  async run({ args: [id, name], flags, session }) {
    const { runsLogs } = await import("../../core/ops/runs/logs.js");
    const attempt = wholeNumber("--attempt", flags.attempt);
    const follow = flags.follow ? ("json" in flags ? () => {} : printLog) : undefined;
    const options = { ...session, id, name, attempt, follow, prompt: flags.showPrompt };
    return logsOutcome(await runsLogs(options), flags);
  },
});

const why = defineSubcommand({
  summary: "Explain a run, a worker or a gate, and name the next command",
  args: "[id] [worker|gate]",
  offers: ["runs"],
  flags: OFFLINE,
  examples: ["runs why checkout-v2", "runs why checkout-v2 fix-api"],
  async run({ args: [id, name], session }) {
    const { runsWhy } = await import("../../core/ops/runs/why.js");
    const { explanationLines } = await import("../ui/runs-show.js");
    const result = await runsWhy({ ...session, id, name });
    return { data: result, text: () => explanationLines(result) };
  },
});

const report = defineSubcommand({
  summary: "Write a run as slides, in one HTML file to pass around",
  args: "[id]",
  offers: ["runs"],
  flags: {
    out: { value: "file", offers: "files", description: "Where to write it (default: beside the run's record)" },
    ...OFFLINE,
    ...WRITE_FLAGS,
  },
  examples: ["runs report checkout-v2", "runs report checkout-v2 --out report.html"],
  async run({ args: [id], flags, session }) {
    const { saveReport } = await import("../report/save.js");
    const saved = await saveReport({ ...flags, ...session, id });
    return { data: saved, text: () => `${saved.applied ? "Wrote" : "Would write"} ${saved.file}` };
  },
});

const cancel = defineSubcommand({
  summary: "End a run's agents and commands; `run` resumes it",
  args: "[id]",
  offers: ["runs"],
  flags: WRITE_FLAGS,
  examples: ["runs cancel checkout-v2"],
  async run({ args: [id], flags, session }) {
    const { runsCancel } = await import("../../core/ops/runs/cancel.js");
    const result = await runsCancel({ ...flags, ...session, id });
    return { data: result, text: () => cancellationLine(result, flags.dryRun) };
  },
});

const clean = defineSubcommand({
  summary: "Remove the worktrees, branches and records of finished runs",
  args: "[id]",
  offers: ["runs"],
  flags: { force: { description: "Discard the named run even if it is unfinished or not merged" }, ...WRITE_FLAGS },
  examples: ["runs clean --dry-run", "runs clean", "runs clean checkout-v2 --force"],
  async run({ args: [id], flags, session, canAsk }) {
    const { runsClean } = await import("../../core/ops/runs/clean.js");
    const result = await runsClean({ ...flags, ...session, id, confirm: canAsk ? confirmCleaning : undefined });
    const ok = id === undefined || result.kept.length === 0;
    return { data: result, ok, text: () => cleaningLines(result, flags.dryRun) };
  },
});

export default {
  subcommands: { list, show, logs, why, report, cancel, clean },
  defaultSubcommand: "list",
} satisfies CommandFamily;
