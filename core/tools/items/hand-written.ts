/** Where people keep the items that they write for each tool, and what is known of their form. */
import { parentOf } from "../../base/paths.js";
import { isObject, listOf } from "../../base/records.js";
import type { ItemKind } from "../../formats/items/item-id.js";
import type { ToolName } from "../tool.js";
import { PLACES } from "./paths.js";

export interface HandWrittenPlace {
  /** Absent for the folder that the tools share. */
  readonly tool?: ToolName;
  readonly kind: ItemKind;
  /** A folder, or a settings file. */
  readonly path: string;
}

const folderOf = (place: string): string =>
  place.includes("*") ? parentOf(place.slice(0, place.indexOf("*") + 1)) : place;

function placesOf(
  tool: ToolName | undefined,
  places: Partial<Record<ItemKind, string | string[]>>,
): HandWrittenPlace[] {
  return Object.entries(places).flatMap(([kind, paths]) =>
    listOf(paths).map((path) => ({ tool, kind: kind as ItemKind, path: folderOf(path) })),
  );
}

const { shared, claude, codex, gemini, cursor, copilot, opencode } = PLACES;

/** Of two items with one name, the earlier place counts. Cursor's and Copilot's rules are instruction files. */
export const HAND_WRITTEN_PLACES: readonly HandWrittenPlace[] = [
  ...placesOf(undefined, shared),
  ...placesOf("claude", claude),
  ...placesOf("codex", { skill: codex.command, subagent: codex.subagent, mcp: codex.mcp, hook: codex.hook }),
  ...placesOf("gemini", {
    skill: ".gemini/skills",
    command: gemini.command,
    subagent: gemini.subagent,
    mcp: gemini.settings,
    hook: gemini.settings,
  }),
  ...placesOf("cursor", {
    skill: cursor.command,
    command: ".cursor/commands",
    subagent: cursor.subagent,
    mcp: cursor.mcp,
    hook: cursor.hook,
  }),
  ...placesOf("copilot", {
    skill: copilot.command,
    command: ".github/prompts",
    subagent: copilot.subagent,
    hook: copilot.hook,
  }),
  ...placesOf("opencode", {
    skill: ".opencode/skills",
    command: [opencode.command, ".opencode/command"],
    subagent: [opencode.subagent, ".opencode/agent"],
    mcp: [opencode.mcp, `${opencode.mcp}c`],
  }),
];

const TEXT_FOLDERS = HAND_WRITTEN_PLACES.flatMap(({ kind, path }) =>
  kind === "mcp" || kind === "hook" ? [] : `/${path}/`,
);

/** Whether this is a markdown file of a skill, rule, command or subagent, in a place where some tool looks. */
export function isItemText(path: string): boolean {
  return /\.mdc?$/.test(path) && TEXT_FOLDERS.some((folder) => `/${path}`.includes(folder));
}

const HANDLER_KEYS = ["type", "command", "bash", "timeout", "timeoutSec", "matcher"];

/** Whether an entry under a hook's event holds nothing but what an item keeps. */
export function isPlainHookEntry(entry: unknown): boolean {
  if (!isObject(entry)) return false;
  const { hooks, ...rest } = entry;
  const isKnown = (handler: unknown): boolean =>
    isObject(handler) &&
    (handler.type ?? "command") === "command" &&
    Object.keys(handler).every((key) => HANDLER_KEYS.includes(key));
  return [rest, ...listOf<unknown>(hooks)].every(isKnown);
}

/** In a shell line, the folder of a tool's own hook scripts. It starts at the project's root or the working folder. */
const SCRIPT_FOLDER =
  /(?:\$\{?[A-Z]+_PROJECT_DIR\}?("?)\/|(?<=^|[\s"])(?:\.\/)?)\.(claude|codex|cursor|gemini)\/hooks\//g;

/** The folders of hook scripts that a shell line names. */
export const scriptFoldersIn = (line: string): string[] =>
  [...line.matchAll(SCRIPT_FOLDER)].map(([, , tool]) => `.${tool}/hooks`);

/** Where `import` puts a file of a tool's folder, below `home`. No tool and no tree takes it for its own there. */
export const liftedPath = (home: string, path: string): string => `${home}/dot-${path.slice(1)}`;

/** The shell line that starts the same scripts from a source which has them below `home`. */
export function withLiftedScripts(line: string, home: string): string {
  return line.replaceAll(
    SCRIPT_FOLDER,
    (_, quote = "", tool) => `\${CLAUDE_PLUGIN_ROOT}${quote}/${liftedPath(home, `.${tool}/hooks`)}/`,
  );
}
