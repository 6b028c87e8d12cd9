/** What the tools' forms of a command share. */

import type { Command } from "../../formats/items/item.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import { descriptionOf, markdownFile, withFolder } from "./files.js";
import type { WriteContext } from "./format.js";
import { folderInLine } from "./shell.js";
import type { ToolOutput } from "./translation.js";

export interface PromptSyntax {
  /** Keeps the tool from taking plain text for a placeholder or a shell line. */
  readonly text: (text: string) => string;
  readonly keepsSamples?: boolean;
  readonly argument: (position: number | "all") => string;
  /** `undefined` for a line that the tool cannot run as it was meant. */
  readonly shell: (line: string) => string | undefined;
}

export function renderPrompt(
  command: Command,
  syntax: PromptSyntax,
  { folder }: WriteContext,
): { text: string; lacks: string[] } {
  const lacks = new Set<string>();
  const parts = command.prompt.map((part) => {
    if (typeof part === "string") return syntax.text(part);
    if ("argument" in part) return syntax.argument(part.argument);
    if ("sample" in part) return syntax.keepsSamples ? part.sample : syntax.text(part.sample);
    if ("folder" in part) return syntax.text(folder);
    const line = withFolder(part.shell, folderInLine(folder));
    const written = syntax.shell(line);
    if (written === undefined) lacks.add("the output of its shell lines, which the model is asked to run instead");
    return written ?? syntax.text(`(run ${codeSpan(line)} and use its output here)`);
  });
  return { text: parts.join(""), lacks: [...lacks] };
}

/** What a tool lacks that cannot let a command use tools without asking. */
export function lacksGrants({ allowedTools = [] }: Command): string[] {
  return allowedTools.length > 0 ? ["its `allowed-tools`, so the usual permissions apply"] : [];
}

const IN_WORDS: PromptSyntax = {
  text: (text) => text,
  argument: (position) => (position === "all" ? "<arguments>" : `<argument ${position}>`),
  shell: () => undefined,
};

/** A command as a skill that only a person starts. A skill has no placeholders, so the model fills them in. */
export function commandAsSkill(
  path: string,
  command: Command,
  context: WriteContext,
): { outputs: ToolOutput[]; lacks: string[] } {
  const { text, lacks } = renderPrompt(command, IN_WORDS, context);
  const takesArguments = command.prompt.some((part) => typeof part === "object" && "argument" in part);
  const preface = takesArguments ? "The arguments are what the user wrote after the name of this skill.\n\n" : "";
  const fields = {
    ...context.settings,
    name: context.name,
    description: descriptionOf(command),
    "argument-hint": command.argumentHint,
    "disable-model-invocation": true,
  };
  return { outputs: [markdownFile(path, fields, preface + text)], lacks: [...lacks, ...lacksGrants(command)] };
}
