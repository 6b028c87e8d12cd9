/** Where items go. It loads on every run, so the code that translates them lives elsewhere. */
import { isItemName } from "../../formats/items/item-id.js";
import { claude, MCP_FILE, PRIVATE_SETTINGS } from "../claude.js";
import { CODEX_CONFIG, codex } from "../codex.js";
import { CURSOR_MCP, cursor } from "../cursor.js";
import { GEMINI_IGNORE, GEMINI_SETTINGS } from "../gemini.js";
import { OPENCODE_CONFIG, OPENCODE_PRIVATE_CONFIG, opencode } from "../opencode.js";

/** A `*` stands for the item's name. */
export const PLACES = {
  shared: { skill: ".agents/skills/*" },
  claude: {
    skill: ".claude/skills/*",
    skillFile: ".claude/skills/*/SKILL.md",
    rule: ".claude/rules/*.md",
    command: ".claude/commands/*.md",
    subagent: ".claude/agents/*.md",
    mcp: MCP_FILE,
    hook: claude.hooks.file,
    privateHook: PRIVATE_SETTINGS,
  },
  codex: {
    command: ".codex/skills/*/SKILL.md",
    commandPolicy: ".codex/skills/*/agents/openai.yaml",
    subagent: ".codex/agents/*.toml",
    mcp: CODEX_CONFIG,
    hook: codex.hooks.file,
  },
  gemini: {
    command: ".gemini/commands/*.toml",
    subagent: ".gemini/agents/*.md",
    settings: GEMINI_SETTINGS,
    ignore: GEMINI_IGNORE,
  },
  cursor: {
    rule: ".cursor/rules/*.mdc",
    command: ".cursor/skills/*/SKILL.md",
    subagent: ".cursor/agents/*.md",
    mcp: CURSOR_MCP,
    hook: cursor.hooks.file,
  },
  copilot: {
    rule: ".github/instructions/*.instructions.md",
    command: ".github/skills/*/SKILL.md",
    subagent: ".github/agents/*.agent.md",
    hook: ".github/hooks/*.json",
  },
  opencode: {
    command: ".opencode/commands/*.md",
    subagent: ".opencode/agents/*.md",
    mcp: OPENCODE_CONFIG,
    privateMcp: OPENCODE_PRIVATE_CONFIG,
    hook: opencode.hooks.file,
  },
} as const;

/** A settings file that a project may keep under another name. */
export const OTHER_NAMES: Readonly<Record<string, string>> = { [OPENCODE_CONFIG]: `${OPENCODE_CONFIG}c` };

/** The file that a tool reads beside one that a team is likely to track. Private items go there. */
export const PRIVATE_PLACES: Readonly<Record<string, string>> = {
  [PLACES.claude.hook]: PLACES.claude.privateHook,
  [PLACES.opencode.mcp]: PLACES.opencode.privateMcp,
};

export const pathAt = (place: string, name: string): string => place.split("*").join(name);

function isAt(place: string, path: string): boolean {
  const [before = "", after] = place.split("*");
  if (after === undefined) return path === place;
  return (
    path.startsWith(before) && path.endsWith(after) && isItemName(path.slice(before.length, path.length - after.length))
  );
}

/** Whether some tool reads items at this path. A lock may name no other for an item, bar those in its files' folder. */
export function isItemPath(path: string): boolean {
  const inSkill = path.split("/");
  if (isAt(PLACES.shared.skill, inSkill.slice(0, 3).join("/"))) return !inSkill.includes("..");
  return Object.values(PLACES).some((places) => Object.values(places).some((place) => isAt(place, path)));
}

const SETTINGS_FILES: readonly string[] = Object.values(PLACES)
  .flatMap((places) => Object.values(places))
  .filter((place) => /^[^*]+\.(?:json|toml)$/.test(place));

const BLANK = /^\{\s*(?:"version": 1|"\$schema": "[^"\\]*")?\s*\}\s*$/;

interface Place {
  readonly path: string;
  readonly keys?: readonly string[];
  readonly mark?: string;
  readonly blank?: string;
}

/** The rest of a settings file is the project's: an item has only a server's entry there, or a hook with our mark. */
export function isItemOutput({ path, keys, mark = "", blank = "{}" }: Place): boolean {
  if (!keys) return !SETTINGS_FILES.includes(path);
  if (keys.length !== 2 || !BLANK.test(blank)) return false;
  return keys[0] === "hooks" ? /^contexts\b/.test(mark) : /^mcp(?:Servers|_servers)?$/.test(keys[0] ?? "");
}
