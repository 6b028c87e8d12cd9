/** What goes into each vendor's settings. Commands name `contexts` on the PATH, so they are right on every machine. */
import type { Vendor } from "../../../schema/generated/output/hook.js";
import { HOME } from "../../install/disk/layout.js";
import { MCP_FILE } from "../../tools/claude.js";
import { CODEX_CONFIG } from "../../tools/codex.js";
import { CURSOR_MCP } from "../../tools/cursor.js";
import { GEMINI_IGNORE, GEMINI_SETTINGS } from "../../tools/gemini.js";
import { HOOKED_TOOLS } from "../../tools/registry.js";
import { blockPatch, itemPatch, keyPatch, type SettingsPatch, tablePatch } from "./patch.js";

const SERVER = { command: "contexts", args: ["mcp"] };

function hooks(vendor: Vendor, isPrivate: boolean): SettingsPatch[] {
  const { file, privateFile = file, blank, events, matcher, entry } = HOOKED_TOOLS[vendor].hooks;
  const path = isPrivate ? privateFile : file;
  return (["session-start", "pre-tool-use"] as const).map((purpose) => {
    const mark = `contexts hook ${purpose}`;
    const handler = entry(vendor === "claude" ? mark : `${mark} --vendor ${vendor}`);
    const value = purpose === "pre-tool-use" ? { matcher, ...handler } : handler;
    return itemPatch({ path, purpose, blank, keys: ["hooks", events[purpose]] }, value, mark);
  });
}

function server(path: string, entry: object = SERVER): SettingsPatch {
  return keyPatch({ path, purpose: "mcp", keys: ["mcpServers", "contexts"] }, entry);
}

const BESIDES_HOOKS: Readonly<Record<Vendor, readonly SettingsPatch[]>> = {
  claude: [server(MCP_FILE)],
  codex: [
    tablePatch(
      { path: CODEX_CONFIG, purpose: "mcp" },
      ["mcp_servers", "contexts"],
      // Codex hands a server only the variables that are named.
      ['command = "contexts"', 'args = ["mcp"]', 'env_vars = ["CONTEXTS_AGENT", "CONTEXTS_STORE"]'],
    ),
  ],
  gemini: [
    server(GEMINI_SETTINGS),
    // Gemini refuses to read what git ignores, such as the cached nodes.
    blockPatch({ path: GEMINI_IGNORE, purpose: "ignore" }, [`!${HOME}/`, `!${HOME}/**`]),
  ],
  // Cursor does not promise to start a server in the project's folder.
  cursor: [server(CURSOR_MCP, { ...SERVER, args: ["mcp", "-C", `\${workspaceFolder}`] })],
};

export function settingsPatchesOf(vendor: Vendor, isPrivate: boolean): SettingsPatch[] {
  return [...hooks(vendor, isPrivate), ...BESIDES_HOOKS[vendor]];
}
