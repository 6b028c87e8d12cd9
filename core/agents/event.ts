/** What a vendor sends to a hook, and the files that a tool call would write. */

import path from "node:path";
import type { Vendor } from "../../schema/generated/output/hook.js";
import { ContextsError } from "../base/error.js";
import { statOf } from "../base/files.js";
import { isObject } from "../base/records.js";
import { HOOKED_TOOLS } from "../tools/registry.js";
import type { HookedTool } from "../tools/tool.js";

type Fields = Readonly<Record<string, unknown>>;

export interface HookEvent {
  /** If the event itself tells. */
  readonly vendor: Vendor | undefined;
  readonly cwd: string | undefined;
  readonly subagent: string | undefined;
  readonly tool: string | undefined;
  readonly input: Fields;
}

const PATCH_HEADER = /^\s*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;
/** Codex applies a patch itself when the shell is given one in this form. */
const SHELL_PATCH = /^\s*(?:cd\s+(["']?)(.+?)\1\s*&&\s*)?apply_?patch\b/;

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value !== "" ? value : undefined);
function unreadable(message: string): ContextsError {
  return new ContextsError("usage", message, { hint: "a hook reads its agent's event as JSON on standard input" });
}

function vendorOf({ hook_event_name: name, tool_name: tool, turn_id: turn }: Fields): Vendor | undefined {
  if (name === "BeforeTool") return "gemini";
  // Cursor also runs the hooks in Claude Code's settings, with events of its own.
  if (name === "preToolUse" || name === "sessionStart") return "cursor";
  return tool === "apply_patch" || turn !== undefined ? "codex" : undefined;
}

export function parseEvent(json: string): HookEvent {
  let fields: unknown;
  try {
    fields = JSON.parse(json.trim());
  } catch {
    throw unreadable("the hook's input is not JSON");
  }
  if (!isObject(fields)) throw unreadable("the hook's input is not a JSON object");
  return {
    vendor: vendorOf(fields),
    cwd: textOf(fields.cwd) ?? (Array.isArray(fields.workspace_roots) ? textOf(fields.workspace_roots[0]) : undefined),
    subagent: textOf(fields.agent_type),
    tool: textOf(fields.tool_name),
    input: isObject(fields.tool_input) ? fields.tool_input : {},
  };
}

function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(PATCH_HEADER)].map(([, file = ""]) => file.trim());
}

/** Gemini may drop a leading `@`, decodes `%20`, and searches the project for a file to `replace` that is not there. */
function geminiFiles(tool: string, file: string, cwd: string): string[] {
  if (tool === "replace" && !path.isAbsolute(file) && !statOf(path.resolve(cwd, file))) {
    throw new ContextsError("usage", `there is no \`${file}\` in \`${cwd}\``, {
      hint: "give the file's absolute path",
    });
  }
  const { unescape: decode } = process.getBuiltinModule("node:querystring");
  return [file, file.replace(/^@[\\/]*/, "")].flatMap((spelling) => [spelling, decode(spelling)]);
}

/** As the tool was given them: absolute, or from `cwd`. None for a tool that does not write. */
export function filesWritten({ tool, input }: HookEvent, cwd: string): string[] {
  if (tool === undefined) throw unreadable("the hook's input has no `tool_name`");
  const command = textOf(input.command) ?? "";
  if (tool === "Bash") {
    const [isPatch, , folder] = SHELL_PATCH.exec(command) ?? [];
    if (!isPatch) return [];
    return patchedFiles(command).map((file) => (folder && !path.isAbsolute(file) ? `${folder}/${file}` : file));
  }
  const isFileToolOf = ({ hooks }: HookedTool): boolean => hooks.fileTools.includes(tool);
  if (tool !== "apply_patch" && !Object.values(HOOKED_TOOLS).some(isFileToolOf)) return [];
  const files =
    tool === "apply_patch"
      ? patchedFiles(command)
      : [input.file_path, input.notebook_path, input.path].flatMap((value) => textOf(value) ?? []);
  if (files.length === 0) throw unreadable(`the call of \`${tool}\` names no file`);
  return isFileToolOf(HOOKED_TOOLS.gemini) ? files.flatMap((file) => geminiFiles(tool, file, cwd)) : files;
}
