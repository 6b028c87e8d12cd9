import { EXIT_CODES } from "../../core/base/error.js";
import { oneLine } from "../../core/base/one-line.js";
import { count } from "../../core/base/words.js";
import type { InboxAction, InboxItem, InboxStatus } from "../../schema/generated/output/inbox.js";
import type { CommandOutcome } from "../command.js";
import { hintLines } from "./errors.js";
import { paint } from "./terminal.js";

const MAX_DONE = 10;
const COLOURS = { new: "cyan", wip: "cyan", human: "yellow", done: "green" } as const;

const quoted = (text: string): string[] =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `    │ ${line}`);

const titled = (title: string, text: string | undefined): string[] => (text ? [`  ${title}:`, ...quoted(text)] : []);

function itemLines(item: InboxItem): string[] {
  const { id, state, title, url, reason, run, question, answer, asked, unsent, runError } = item;
  const head = `${paint(COLOURS[state], state.padEnd(5))}  ${id}  ${oneLine(title)}`;
  if (reason === undefined) return [head];
  if (answer) return [head, `  ${answer}; \`contexts inbox run\` acts on that`];
  const why = [
    head,
    `  ${url}`,
    ...titled("asked", asked),
    `  ${reason.replaceAll("\n", "\n  ")}`,
    ...titled("not sent", unsent),
  ];
  if (runError) return [...why, ...errorLines(runError).map((line) => `  ${line}`)];
  if (!question) return run ? [...why, `  see \`contexts runs show ${run}\``] : why;
  const next = `  answer with \`contexts approve ${run} ${question.need}\`, or add \`--deny\``;
  return [...why, ...(question.text ? quoted(question.text) : []), next];
}

function errorLines(error: InboxItem["runError"]): string[] {
  return error ? [`${paint("red", "error")}: ${error.message}`, ...hintLines(error.hint)] : [];
}

const waiting = ({ needsHuman }: InboxStatus): string => `${count(needsHuman, "item needs", "items need")} a person`;

export function inboxStatusLines(status: InboxStatus): string[] {
  const { repos, configured, live, paused, polledAt, due, items } = status;
  const process = `${live ? "Running" : "Not running"}${paused ? ", and paused" : ""}`;
  const watch = configured ? ` to watch ${configured.join(", ")}` : "";
  if (repos.length === 0) return [`${process}; start it with \`contexts inbox run\`${watch}`];
  const done = items.filter(({ state }) => state === "done").slice(0, MAX_DONE);
  const facts = [waiting(status), due.length > 0 && `${due.length} to look at`, polledAt && `last poll ${polledAt}`];
  return [
    ...[...items.filter(({ state }) => state !== "done"), ...done].flatMap(itemLines),
    ...errorLines(status.lastError),
    `${process}: ${facts.filter(Boolean).join(", ")}`,
  ];
}

function actionLines({ item, kind, text, waits }: InboxAction, dryRun = false): string[] {
  if (kind === "label") return [`${item}: ${dryRun ? "would label it" : "labelled"} ${text}`];
  if (!dryRun) return [`${item}: sent a ${kind}`];
  return [`${item}: would send this ${kind}${waits ? ", once it is approved" : ""}`, ...quoted(text)];
}

/** The actions grouped by item, with only the last label of each. */
function finalActions(actions: readonly InboxAction[]): InboxAction[] {
  return [...new Set(actions.map(({ item }) => item))].flatMap((id) => {
    const own = actions.filter(({ item }) => item === id);
    return [...own.filter(({ kind }) => kind !== "label"), ...own.filter(({ kind }) => kind === "label").slice(-1)];
  });
}

export function inboxRunOutcome(status: InboxStatus, flags: { once?: boolean; dryRun?: boolean }): CommandOutcome {
  const { once, dryRun } = flags;
  if (!once && !dryRun) return { data: status, text: () => "Stopped" };
  const { actions = [], paused, needsHuman, lastError } = status;
  const ending = dryRun
    ? "Nothing was changed"
    : paused
      ? "Paused; go on with `contexts inbox resume`"
      : `${waiting(status)}${needsHuman > 0 ? "; see `contexts inbox status`" : ""}`;
  return {
    data: status,
    ok: !lastError,
    exitCode: EXIT_CODES.unreachable,
    notes: () => errorLines(lastError),
    text: () => [...finalActions(actions).flatMap((action) => actionLines(action, dryRun)), ending],
  };
}
