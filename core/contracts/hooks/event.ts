/** What a vendor sends to a hook, and the files that a tool call would write. */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { upwardsFrom } from "../../base/paths.js";
import { isObject } from "../../base/records.js";
import { TOOLS_BY_NAME } from "../../tools/registry.js";
import type { ToolName } from "../../tools/tool.js";
import type { TextReplacement, ToolEdit } from "./tool-edit.js";

type Fields = Readonly<Record<string, unknown>>;

export interface HookEvent {
  /** Set only if the event shows which vendor sent it. */
  readonly vendor: ToolName | undefined;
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

/** Cursor and Copilot also run the hooks in Claude Code's settings, so a hook's command cannot say who runs it. */
function vendorOf(fields: Fields): ToolName | undefined {
  const { hook_event_name: name, tool_name: tool, turn_id: turn, timestamp, transcript_path: transcript } = fields;
  if (name === "BeforeTool") return "gemini";
  if (name === "tool.execute.before") return "opencode";
  if (name === "preToolUse" || name === "sessionStart") return "cursor";
  // Gemini also sends the time, but always with a transcript.
  if (timestamp !== undefined && transcript === undefined) return "copilot";
  return tool === "apply_patch" || turn !== undefined ? "codex" : undefined;
}

const filesIn = (input: Fields): string[] =>
  [input.file_path, input.filePath, input.notebook_path, input.path].flatMap((value) => textOf(value) ?? []);

/** Copilot sends a patch as bare text, and may send other arguments as JSON text. */
function argumentsOf(value: unknown): Fields {
  if (typeof value !== "string") return isObject(value) ? value : {};
  try {
    return argumentsOf(JSON.parse(value));
  } catch {
    return { input: value };
  }
}

/** Of a Cursor workspace's several roots, a call concerns the one with its file, and a session the one with the hook. */
function folderOf({ cwd, workspace_roots: listed }: Fields, input: Fields, hookFolder: string): string | undefined {
  const roots = Array.isArray(listed) ? listed.flatMap((root) => textOf(root) ?? []) : [];
  const rootOf = (file: string): string | undefined =>
    path.isAbsolute(file) ? [...upwardsFrom(path.resolve(file))].find((above) => roots.includes(above)) : undefined;
  const ofFile = roots.length > 1 ? rootOf(filesIn(input)[0] ?? "") : undefined;
  return ofFile ?? textOf(cwd) ?? rootOf(hookFolder) ?? roots[0];
}

/** `hookFolder` is where the hook's command was started. */
export function parseHookEvent(json: string, hookFolder: string): HookEvent {
  let fields: unknown;
  try {
    fields = JSON.parse(json.trim());
  } catch {
    throw inputError("the hook's input is not JSON");
  }
  if (!isObject(fields)) throw inputError("the hook's input is not a JSON object");
  const input = argumentsOf(fields.tool_input ?? fields.toolArgs);
  return {
    vendor: vendorOf(fields),
    cwd: folderOf(fields, input, hookFolder),
    subagent: textOf(fields.agent_type ?? fields.agentType),
    tool: textOf(fields.tool_name ?? fields.toolName),
    input,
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
  const from = fields.old_string ?? fields.old_str ?? fields.oldString;
  const to = fields.new_string ?? fields.new_str ?? fields.newString ?? "";
  const isGlobal =
    [fields.replace_all, fields.replaceAll, fields.allow_multiple].includes(true) ||
    Number(fields.expected_replacements) > 1;
  return typeof from === "string" && typeof to === "string" ? [{ from, to, isGlobal }] : [];
}

function editOf(tool: string, input: Fields): ToolEdit | undefined {
  if (tool === "Delete") return { kind: "delete" };
  // OpenCode takes an edit with no text to look for as the whole file.
  const text = input.content ?? input.file_text ?? (input.oldString === "" ? input.newString : undefined);
  if (typeof text === "string") return { kind: "content", text };
  if (typeof input.insert_line === "number" && typeof input.new_str === "string") {
    return { kind: "insertion", afterLine: input.insert_line, text: input.new_str };
  }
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
  const isFileTool = Object.values(TOOLS_BY_NAME).some(({ hooks }) => hooks.fileTools.includes(tool));
  // Copilot's `str_replace_editor` also reads files. Claude Code's hooks get it as `Edit`, as they do its patches.
  if ((!isFileTool && tool !== "apply_patch") || command === "view") return [];
  const patches = [command, input.input, input.patch, input.patchText].flatMap((value) => textOf(value) ?? []);
  const writes = [
    ...filesIn(input).map((file) => ({ file, edit: editOf(tool, input) })),
    ...patches.flatMap(patchWrites),
  ];
  if (writes.length === 0) throw inputError(`the call of \`${tool}\` names no file`);
  if (!TOOLS_BY_NAME.gemini.hooks.fileTools.includes(tool)) return writes;
  return writes.flatMap(({ file, edit }) => geminiFiles(tool, file, cwd).map((spelling) => ({ file: spelling, edit })));
}
