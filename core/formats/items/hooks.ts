/** A hook, from a settings file in any tool's shape. */
import { getOwn, isObject, listOf } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll } from "../../base/words.js";
import { eventFor, isCursorEvent, isGeminiEvent } from "./dialects.js";
import { type Fields, textField } from "./frontmatter.js";
import type { Hook, HookHandler } from "./item.js";
import { parseShellLine } from "./placeholders.js";
import { invalidEntry, isSwitchedOff, pairsOf, type SettingsFile, wordOf } from "./settings-file.js";

/** Keys that go into every tool's form of a handler, or that mean nothing to a POSIX shell. */
const COMMON_KEYS = [
  "type",
  "matcher",
  "hooks",
  "command",
  "bash",
  "args",
  "env",
  "cwd",
  "shell",
  "timeout",
  "timeoutSec",
  "enabled",
  "disabled",
  "name",
  "description",
  "comment",
  "powershell",
  "windows",
  "commandWindows",
];
/** Keys that are handed on to the tool that the hook was written for. */
const OWN_KEYS: Readonly<Record<string, readonly string[]>> = {
  claude: ["if", "once", "async", "asyncRewake", "rewakeMessage", "rewakeSummary", "statusMessage", "continueOnBlock"],
  cursor: ["failClosed", "loop_limit"],
};
/** Keys without which a handler runs no more often. Any other key might be a condition. */
const SAFE_TO_DROP = ["sequential", "statusMessage", "failClosed", "async", "cacheTtl", "additionalContextLimit"];

function dialectOf({ file, text, dialect }: SettingsFile, events: Fields): string {
  const names = Object.keys(events);
  if (names.some(isGeminiEvent)) return "gemini";
  if (!names.some((name) => /^[a-z]/.test(name) && Array.isArray(events[name]))) return dialect;
  // Rulesync has Cursor's shape, but hands one script to every tool.
  if (/rulesync/.test(file + text)) return "claude";
  if (/"(?:bash|powershell|timeoutSec)":/.test(JSON.stringify(events))) return "copilot";
  return names.some(isCursorEvent) || /cursor/i.test(file + JSON.stringify(events)) ? "cursor" : "claude";
}

/** The handler as one shell line, with its arguments, its environment and its folder. */
function shellLineOf({ rewrite }: SettingsFile, handler: Fields): string | undefined {
  const command = textField(handler.command ?? handler.bash);
  if (!command) return undefined;
  // With `args`, no shell reads the words.
  const line = Array.isArray(handler.args)
    ? [command, ...handler.args.map(wordOf)].map((word) => shellWord(rewrite.scripts(word))).join(" ")
    : rewrite.scripts(command);
  const exported = pairsOf(handler.env).map(([name, value]) => `export ${shellWord(`${name}=${value}`)}; `);
  const folder = textField(handler.cwd);
  const inFolder = folder && folder !== "." ? ` && cd ${shellWord(rewrite.folder(folder))}` : "";
  const enter = folder ? `cd "$CLAUDE_PROJECT_DIR"${inFolder} || exit; ` : "";
  return enter + exported.join("") + line;
}

/** Why a handler cannot be installed as its author meant it. */
function obstacleTo(
  handler: Fields,
  event: string,
  dialect: string,
  unknownKeys: readonly string[],
): string | undefined {
  if ((handler.type ?? "command") !== "command") return "is no command";
  if (isSwitchedOff(handler)) return "is switched off";
  if (handler.shell === "powershell" || !(handler.command ?? handler.bash)) return "has no command for a POSIX shell";
  if (dialect !== "cursor" && isCursorEvent(event)) return "only Cursor could run";
  const conditions = unknownKeys.filter((key) => !SAFE_TO_DROP.includes(key));
  return conditions.length > 0 ? `might run more often without its ${quoteAll(conditions)}` : undefined;
}

/** Each handler with the keys of its group, where the file has groups. */
function writtenHandlers(settings: SettingsFile, events: Fields): { event: string; handler: Fields }[] {
  return Object.entries(events).flatMap(([event, groups]) => {
    const objectsIn = (list: unknown): Fields[] => {
      const entries = listOf<unknown>(list);
      if (entries.every(isObject)) return entries;
      throw invalidEntry(settings, event, `an entry of \`${event}\` is not an object`);
    };
    if (typeof groups !== "object") return [];
    return objectsIn(groups).flatMap((group) =>
      objectsIn(group.hooks ?? group).map((handler) => ({ event, handler: { ...group, ...handler } })),
    );
  });
}

/** The handlers by event, and the keys beside them that hold something else, such as `permissions`. */
function splitFile({ data }: SettingsFile): { events: Fields; others: string[] } {
  if (!isObject(data.hooks)) return { events: data, others: [] };
  const others = Object.keys(data).filter((key) => isObject(data[key]) && !["hooks", "mcpServers"].includes(key));
  return { events: isObject(data.hooks.hooks) ? data.hooks.hooks : data.hooks, others };
}

/** `notes` gets a sentence for each part that is left out. */
export function toHook(
  settings: SettingsFile,
  notes: string[],
): Pick<Hook, "kind" | "description" | "handlers" | "dialect" | "runs"> {
  const { data, file } = settings;
  const { events, others } = splitFile(settings);
  if (others.length > 0) notes.push(`\`${file}\` comes without its ${quoteAll(others)}`);
  const dialect = dialectOf(settings, events);
  const [handlers, runs] = [[] as HookHandler[], [] as string[]];
  for (const { event: written, handler } of writtenHandlers(settings, events)) {
    const keys = Object.keys(handler).filter((key) => !COMMON_KEYS.includes(key) && !/^[$_]/.test(key));
    const own = keys.filter((key) => getOwn(OWN_KEYS, dialect)?.includes(key));
    const unknown = keys.filter((key) => !own.includes(key));
    const [obstacle, line = ""] = [obstacleTo(handler, written, dialect, unknown), shellLineOf(settings, handler)];
    // A settings file of the project also holds the hooks that we have put there.
    if (line.startsWith(": contexts:hook:")) continue;
    if (obstacle) {
      notes.push(`\`${file}\` has a \`${written}\` hook that ${obstacle}, so it is left out`);
      continue;
    }
    if (unknown.length > 0) notes.push(`\`${file}\` has a \`${written}\` hook that loses its ${quoteAll(unknown)}`);
    const [event, matcher] = [eventFor(written), textField(handler.matcher) || undefined];
    const timeout = Number(textField(handler.timeout ?? handler.timeoutSec)) / (dialect === "gemini" ? 1000 : 1);
    handlers.push({
      event,
      matcher,
      command: parseShellLine(line),
      timeoutSeconds: timeout > 0 ? timeout : undefined,
      settings: own.length > 0 ? Object.fromEntries(own.map((key) => [key, handler[key]])) : undefined,
    });
    const when = [matcher, own.includes("if") && `if ${wordOf(handler.if)}`].filter(Boolean).join(", ");
    runs.push(`on ${event}${when ? ` (${when})` : ""}: ${line}`);
  }
  return { kind: "hook", description: textField(data.description) ?? "", handlers, dialect, runs };
}
