/** Turns the arguments of `setup` into the manifest's `setup` section. */
import { ContextsError } from "../../base/error.js";
import { isExclusion, isSelector } from "../../formats/items/selection.js";
import type { SetupRequest } from "../../formats/lock/lock.js";
import type { Project } from "../../install/disk/project.js";
import { toolsSeenIn } from "../../install/disk/tool-signs.js";
import type { ChangeOptions } from "../../install/pipeline/plan.js";
import { TOOL_NAMES } from "../../tools/registry.js";
import type { Tool } from "./types.js";

export interface SetupOptions extends ChangeOptions {
  /** Default: those that the project shows signs of, or all. */
  readonly tools?: readonly Tool[];
  readonly remove?: boolean;
  /** The items to install or, with `remove`, to take out: `kind` or `kind:name`. A leading `!` leaves one out. */
  readonly only?: readonly string[];
  /** The language that the skills answer in. It holds until it is given again; `default` takes it out. */
  readonly lang?: string;
}

export const SETUP_TOOLS: readonly Tool[] = [...TOOL_NAMES, "git"];

const usage = (message: string, hint: string): ContextsError => new ContextsError("usage", message, { hint });

/** Without names: the vendors that the project shows signs of, or all; and git, whose hooks are no item to select. */
export function toolsFor(project: Project, { tools = [], remove, only = [] }: SetupOptions): Tool[] {
  if (tools.length > 0) return [...tools];
  const seen = remove ? [] : toolsSeenIn(project).flatMap(({ name }) => TOOL_NAMES.filter((vendor) => vendor === name));
  return [...(seen.length > 0 ? seen : TOOL_NAMES), ...(project.checkout && only.length === 0 ? ["git" as const] : [])];
}

function languageAfter(before: string | undefined, typed: string | undefined): string | undefined {
  const language = typed?.trim() ?? before;
  if (language === "") throw usage("`--lang` names no language", "write, say, `--lang Portuguese`");
  return language === "default" ? undefined : language;
}

function selectionAfter(
  before: SetupRequest["only"],
  { only = [], remove, tools = [] }: SetupOptions,
): SetupRequest["only"] {
  const wrong = only.find((entry) => !isSelector(entry) || !/^!?(?:skill|subagent|mcp|hook)\b/.test(entry));
  if (wrong !== undefined) {
    throw usage(
      `\`--only ${wrong}\` names no item of \`setup\``,
      "write `skill`, `subagent`, `mcp`, `hook` or `kind:name`",
    );
  }
  if (only.length === 0) return before;
  if (!remove) return [...new Set(only)].sort();
  if (tools.length > 0 || only.some(isExclusion)) {
    throw usage("`--remove --only` takes the named items from every tool", "name items alone, with no tool and no `!`");
  }
  return [...new Set([...(before ?? []), ...only.map((entry) => `!${entry}`)])].sort();
}

/** `undefined` if no vendor is left. */
export function requestAfter(
  before: SetupRequest,
  named: readonly Tool[],
  options: SetupOptions,
): SetupRequest | undefined {
  const { remove, lang } = options;
  const changed = remove && options.only?.length ? [] : named;
  const tools = TOOL_NAMES.filter((vendor) =>
    changed.includes(vendor) ? !remove : before.tools.includes(vendor),
  ).sort();
  const only = selectionAfter(before.only, options);
  if (tools.length > 0) return { tools, only, lang: languageAfter(before.lang, lang) };
  if (lang === undefined) return undefined;
  throw usage(
    "`--lang` is for the skills, and no agent would have them",
    "name an agent, as in `contexts setup claude --lang Portuguese`",
  );
}
