/** What a vendor sends to a hook, and the files that a tool call would write. */
import path from "node:path";
import type { Vendor } from "../../../schema/generated/output/hook.js";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { isObject } from "../../base/records.js";
import { HOOKED_TOOLS } from "../../tools/registry.js";
import type { HookedTool } from "../../tools/tool.js";
import type { TextReplacement, ToolEdit } from "./tool-edit.js";

type Fields = Readonly<Record<string, unknown>>;

export interface HookEvent {
  /** Set only if the event shows which vendor sent it. */
  readonly vendor: Vendor | undefined;
  readonly cwd: string | undefined;
  readonly subagent: string | undefined;
  readonly tool: string | undefined;
  readonly input: Fields;
}

export interface ToolWrite {
  /** As the tool was given it: absolute, or from the working directory. */
  readonly file: string;
  /** If the event shows it. */
  readonly edit: ToolEdit | undefined;
}

const PATCH_HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
/** Codex applies a patch itself when the shell is given one in this form. */
const SHELL_PATCH = /^\s*(?:cd\s+(["']?)(.+?)\1\s*&&\s*)?apply_?patch\b/;

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value !== "" ? value : undefined);
function inputError(message: string): ContextsError {
  return new ContextsError("usage", message, { hint: "a hook reads its agent's event as JSON on standard input" });
}

function vendorOf({ hook_event_name: name, tool_name: tool, turn_id: turn }: Fields): Vendor | undefined {
  if (name === "BeforeTool") return "gemini";
  // Cursor also runs the hooks in Claude Code's settings, with events of its own.
  if (name === "preToolUse" || name === "sessionStart") return "cursor";
  return tool === "apply_patch" || turn !== undefined ? "codex" : undefined;
}

export function parseHookEvent(json: string): HookEvent {
  let fields: unknown;
  try {
    fields = JSON.parse(json.trim());
  } catch {
    throw inputError("the hook's input is not JSON");
  }
  if (!isObject(fields)) throw inputError("the hook's input is not a JSON object");
  return {
    vendor: vendorOf(fields),
    cwd: textOf(fields.cwd) ?? (Array.isArray(fields.workspace_roots) ? textOf(fields.workspace_roots[0]) : undefined),
    subagent: textOf(fields.agent_type),
    tool: textOf(fields.tool_name),
    input: isObject(fields.tool_input) ? fields.tool_input : {},
  };
}

function patchWrites(patch: string): ToolWrite[] {
  const headers = [...patch.matchAll(PATCH_HEADER)];
  return headers.map(({ 0: header, 1: action, 2: name = "", index }, nth): ToolWrite => {
    const [file, next] = [name.trim(), headers[nth + 1]];
    const lines = patch.slice(index + header.length, next?.index).split(/\r?\n/);
    if (action === "Add File") {
      const added = lines.flatMap((line) => (line.startsWith("+") ? `${line.slice(1)}\n` : []));
      return { file, edit: { kind: "content", text: added.join("") } };
    }
    // A move takes one file away, and replaces whatever was at the other path.
    const isUpdate = action === "Update File" && next?.[1] !== "Move to";
    return { file, edit: isUpdate ? { kind: "patch", lines } : { kind: "delete" } };
  });
}

function replacementOf(fields: unknown): TextReplacement[] {
  if (!isObject(fields)) return [];
  const { old_string: from, new_string: to, replace_all, allow_multiple, expected_replacements } = fields;
  const isGlobal = replace_all === true || allow_multiple === true || Number(expected_replacements) > 1;
  return typeof from === "string" && typeof to === "string" ? [{ from, to, isGlobal }] : [];
}

function editOf(tool: string, input: Fields): ToolEdit | undefined {
  if (tool === "Delete") return { kind: "delete" };
  if (typeof input.content === "string") return { kind: "content", text: input.content };
  const replacements = (Array.isArray(input.edits) ? input.edits : [input]).flatMap(replacementOf);
  return replacements.length > 0 ? { kind: "replacements", replacements } : undefined;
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

/** None for a tool that does not write. */
export function writesOf({ tool, input }: HookEvent, cwd: string): ToolWrite[] {
  if (tool === undefined) throw inputError("the hook's input has no `tool_name`");
  const command = textOf(input.command) ?? "";
  if (tool === "Bash") {
    const [isPatch, , folder] = SHELL_PATCH.exec(command) ?? [];
    if (!isPatch) return [];
    return patchWrites(command).map(({ file, edit }) => ({
      file: folder && !path.isAbsolute(file) ? `${folder}/${file}` : file,
      edit,
    }));
  }
  const isFileToolOf = ({ hooks }: HookedTool): boolean => hooks.fileTools.includes(tool);
  if (tool !== "apply_patch" && !Object.values(HOOKED_TOOLS).some(isFileToolOf)) return [];
  const files = [input.file_path, input.notebook_path, input.path].flatMap((value) => textOf(value) ?? []);
  const writes =
    tool === "apply_patch" ? patchWrites(command) : files.map((file) => ({ file, edit: editOf(tool, input) }));
  if (writes.length === 0) throw inputError(`the call of \`${tool}\` names no file`);
  if (!isFileToolOf(HOOKED_TOOLS.gemini)) return writes;
  return writes.flatMap(({ file, edit }) => geminiFiles(tool, file, cwd).map((spelling) => ({ file: spelling, edit })));
}
