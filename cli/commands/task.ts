/** Each subcommand loads its operation when it is called, so that a list does not pay for the gates. */
import type { TaskChange } from "../../schema/generated/output/task.js";
import { type CommandFamily, type CommandInvocation, type CommandOutcome, defineSubcommand } from "../command.js";
import { APPROVAL_FLAGS, OFFLINE, RUNNER, WRITE_FLAGS } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { openTask, requireEditor } from "../open-task.js";
import { confirmApproval } from "../ui/delivery.js";
import { warningLine } from "../ui/errors.js";
import { stopProgress } from "../ui/progress.js";
import {
  completedOutcome,
  confirmDiscarding,
  droppedOutcome,
  finishLine,
  startedLines,
  taskListOutcome,
} from "../ui/task.js";
import { printNote } from "../ui/terminal.js";

const OPEN_FLAGS = {
  noOpen: { description: "Open nothing, and print only the worktree's path" },
  editor: { description: "Open VISUAL or EDITOR, not a coding agent" },
  ...RUNNER,
  ...OFFLINE,
  ...WRITE_FLAGS,
} as const;

const DISCARD_FLAGS = { yes: { ...WRITE_FLAGS.yes, description: "Ask nothing, and set unmerged work aside" } } as const;

/** Makes the worktree with `make`, and opens an agent or an editor there if there is a terminal. */
async function open(
  verb: "start" | "restart",
  { flags, session }: CommandInvocation<typeof OPEN_FLAGS>,
  make: (opening: { signal: AbortSignal; withAgent: boolean }) => Promise<TaskChange>,
): Promise<CommandOutcome> {
  const opens = session.interactive === true && !flags.noOpen && !flags.dryRun;
  if (opens && flags.editor) requireEditor();
  const change = await make({ signal: interruptSignal(), withAgent: opens && !flags.editor });
  const lines = startedLines(change, verb);
  if (flags.dryRun) return { data: change, text: () => lines };
  if (opens) {
    stopProgress();
    printNote(lines.splice(0));
    const failure = openTask(change);
    if (failure) lines.push(warningLine(failure));
  }
  return { data: change, text: () => change.path as string, notes: () => [...lines, finishLine(change)] };
}

const start = defineSubcommand({
  summary: "Make a worktree for an agent's task, and open it",
  args: "<agent> <...what-to-do>",
  offers: ["agents"],
  flags: { force: { description: "Start before the agents that it requires" }, ...OPEN_FLAGS },
  examples: ['task start cart "Add coupons"', 'task start cart,pay "Add coupons" --no-open'],
  async run(invocation) {
    const { taskStart } = await import("../../core/ops/task/start.js");
    const { args, flags, session } = invocation;
    const [agent = "", ...words] = args;
    const options = { ...flags, ...session, agent, description: words.join(" ") };
    return open("start", invocation, (opening) => taskStart({ ...options, ...opening }));
  },
});

const complete = defineSubcommand({
  summary: "Check a task against its contract and gates, and merge it",
  args: "[id]",
  offers: ["tasks"],
  flags: { ...APPROVAL_FLAGS, ...OFFLINE, ...WRITE_FLAGS },
  examples: ["task complete", "task complete cart --dry-run"],
  async run({ args: [id], flags, session, canAsk }) {
    const { taskComplete } = await import("../../core/ops/task/complete.js");
    const confirm = canAsk && !flags.dryRun ? confirmApproval : undefined;
    return completedOutcome(await taskComplete({ ...flags, ...session, id, confirm, signal: interruptSignal() }));
  },
});

const list = defineSubcommand({
  summary: "List the tasks, and the agents that can go next",
  flags: OFFLINE,
  examples: ["task list"],
  async run({ session }) {
    const { taskList } = await import("../../core/ops/task/list.js");
    return taskListOutcome(await taskList(session));
  },
});

const restart = defineSubcommand({
  summary: "Begin a task again in a fresh worktree",
  args: "[id]",
  offers: ["tasks"],
  flags: { ...OPEN_FLAGS, ...DISCARD_FLAGS },
  examples: ["task restart cart"],
  async run(invocation) {
    const { taskRestart } = await import("../../core/ops/task/restart.js");
    const { args, flags, session, canAsk } = invocation;
    const options = { ...flags, ...session, id: args[0], confirm: canAsk ? confirmDiscarding : undefined };
    return open("restart", invocation, (opening) => taskRestart({ ...options, ...opening }));
  },
});

const drop = defineSubcommand({
  summary: "Remove a task's worktree and branch",
  args: "[id]",
  offers: ["tasks"],
  flags: { ...WRITE_FLAGS, ...DISCARD_FLAGS },
  examples: ["task drop cart"],
  async run({ args: [id], flags, session, canAsk }) {
    const { taskDrop } = await import("../../core/ops/task/drop.js");
    const confirm = canAsk ? confirmDiscarding : undefined;
    return droppedOutcome(await taskDrop({ ...flags, ...session, id, confirm }));
  },
});

export default {
  subcommands: { start, complete, list, restart, drop },
  defaultSubcommand: "list",
} satisfies CommandFamily;
