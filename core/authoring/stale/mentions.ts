/** The paths, links and commands that a markdown text names. */
import { findMarkdownBlocks } from "../../formats/markdown/blocks.js";
import { namesPath } from "../../formats/markdown/destination.js";
import { type Fence, findFences } from "../../formats/markdown/fences.js";
import { findReferences, type Reference } from "../../formats/markdown/references.js";
import { type Invocation, invocationsOf } from "../../formats/scripts/invocation.js";
import { INTERPRETER, SHELL } from "../../formats/scripts/programs.js";
import { parseShellCommands, UNKNOWN_VALUE } from "../../formats/scripts/shell.js";
import { isHypothetical, isPlaceholder, sentenceAt } from "./wording.js";

interface Span {
  readonly start: number;
  readonly end: number;
  /** Whether the text claims that the thing exists, as an example or an order to create it does not. */
  readonly isClaim: boolean;
}

export type PathMention = Span & { readonly kind: "path"; readonly path: string };
export type LinkMention = Span & { readonly kind: "link"; readonly reference: Reference };
export type CommandMention = Span & { readonly kind: "command"; readonly invocation: Invocation };
export type Mention = PathMention | LinkMention | CommandMention;

const CODE_SPAN = /(?<!`)(`{1,3})(?!`)([^\n]+?)(?<!`)\1(?!`)/g;
const LINK = /\[[^\]\n]*\]\([^)\n]*\)/g;
const PROSE_PATH = /(?<=^|[\s(*|"])[\w.][\w.-]*\/[\w./-]*(?:\.\w+|\/)(?=[.,:;]?(?:$|[\s)*|"]))/gm;
const PATH = /^(?:\.{0,2}\/)?(?:[\p{L}\p{N}_.@+$()[\]-]+\/)*[\p{L}\p{N}_.@+$()[\]-]*$/u;
/** A number, a path with an ellipsis, or a slash command. */
const NO_PATH = /^\P{L}*$|\.{3}|^\/[^/]*$/u;
/** A line number, an anchor or a test's name after a file. */
const LOCATION = /(?<=\.\w+)(?::|#).*/;
const SHELL_LANGUAGE = /^(?:(?:ba|z|fi)?sh|shell|console|terminal|powershell)$/i;
const BEFORE_PROGRAM = /^(?:\w+=|(?:env|time|sudo|corepack)$)/;
/** The word after one of these may equal a script's name without being it. */
const PLACE_OPTION = /^(?:-[CFd]|--(?:filter|workspace|prefix|dir|cwd)|workspace)$/;
const TREE_ENTRY = /^(.*?)[├└][─-]+\s*(\S+)/;

/** A path without the `./`, `../` or `/` before it, and without a final slash. */
export const tailOf = (written: string): string => written.replaceAll(/^(?:\.{0,2}\/)+|\/$/g, "");

/** `above` is what the text leaves unwritten before the word: the folder of a `cd`, or those of a drawing. */
function pathMention(word: string, start: number, isClaim: boolean, above = ""): PathMention[] {
  const written = word.replace(LOCATION, "");
  const dot = above && written.startsWith("./") ? "./".length : 0;
  const path = above + written.slice(dot);
  if (!PATH.test(path) || !/\/|\.[a-z]/.test(path) || NO_PATH.test(path)) return [];
  const span = { start: start + dot, end: start + written.length, isClaim: isClaim && !isPlaceholder(path) };
  return [{ ...span, kind: "path", path }];
}

/** The words of each simple command of a line, from its program on. */
function commandsIn(line: string): string[][] {
  const plain = line.replace(/^\s*[$%>]\s/, "").replaceAll(/<[^<>]+>/g, UNKNOWN_VALUE);
  return parseShellCommands(plain).map((words) => words.slice(words.findIndex((word) => !BEFORE_PROGRAM.test(word))));
}

/** Most operands are examples or outputs. A script that is run, or a folder that is entered, must exist. */
function mustExist([program = ""]: readonly string[], index: number): boolean {
  return index === 0 || (index === 1 && (program === "cd" || SHELL.test(program) || INTERPRETER.test(program)));
}

function commandMention(span: Span, invocation: Invocation, cwd: string | undefined): CommandMention {
  const folder = [cwd ?? [], invocation.folder ?? []].flat().join("/") || undefined;
  return { ...span, kind: "command", invocation: { ...invocation, folder } };
}

/** `folder` is where an earlier line has gone with `cd`. */
function shellMentions(line: string, offset: number, isClaim: boolean, folder?: string): Mention[] {
  const mentions: Mention[] = [];
  let [cwd, reached] = [folder, 0];
  for (const words of commandsIn(line)) {
    // People write each line of a block from the root, even after a line that has left it.
    if (words[0] === "cd" && cwd === folder && !words[1]?.startsWith("..")) cwd = undefined;
    const above = cwd === undefined ? "" : cwd.replace(/\/?$/, "/");
    const invocations = invocationsOf(words);
    for (const [index, word] of words.entries()) {
      const at = line.indexOf(word, reached);
      if (at < 0) continue;
      reached = at + word.length;
      const span = { start: offset + at, end: offset + reached, isClaim: isClaim && !isPlaceholder(word) };
      if (index > 0 && invocations[0]?.name === word && !PLACE_OPTION.test(words[index - 1] ?? "")) {
        mentions.push(commandMention(span, invocations.shift() as Invocation, cwd));
      } else if (word.includes("/")) {
        mentions.push(...pathMention(word, span.start, isClaim && mustExist(words, index), above));
      }
    }
    if (words[0] === "cd") cwd = above + (words[1] ?? "~");
  }
  return mentions;
}

function linesOf(text: string, { start, end }: Fence): { line: string; offset: number }[] {
  const lines = text.slice(start, end).matchAll(/(?:\\\r?\n|[^\r\n])+/g);
  return Array.from(lines, ({ 0: line, index }) => ({ line, offset: start + index }));
}

/** In a drawing of a folder, each entry is a path from the drawing's top. */
function treeMentions(text: string, fence: Fence): PathMention[] {
  const open: { indent: number; path: string }[] = [];
  return linesOf(text, fence).flatMap(({ line, offset }) => {
    const [entry = "", margin = "", name] = TREE_ENTRY.exec(line) ?? [];
    if (name === undefined) return [];
    while ((open.at(-1)?.indent ?? -1) >= margin.length) open.pop();
    const above = open.at(-1)?.path ?? "";
    open.push({ indent: margin.length, path: above + name.replace(/\/?$/, "/") });
    return pathMention(name, offset + entry.length - name.length, false, above);
  });
}

function fenceMentions(text: string, fence: Fence): Mention[] {
  const { language, start, end } = fence;
  if (/[├└]/.test(text.slice(start, end))) return treeMentions(text, fence);
  if (language !== undefined && !SHELL_LANGUAGE.test(language)) return [];
  const lead =
    text
      .slice(Math.max(0, start - 300), start)
      .trim()
      .split(/\s*\n\s*/)
      .at(-2) ?? "";
  let [folder, comment]: (string | undefined)[] = [];
  return linesOf(text, fence).flatMap(({ line, offset }) => {
    const remark = /(?:^|\s)#.*/.exec(line)?.[0] ?? "";
    if (remark.trim() === line.trim()) comment = remark;
    // Without a language, a block may hold sentences such as "make sure that it builds".
    const isCommand = language !== undefined || !/^\s*(?:make|just|task)\s/.test(line);
    const mentions = shellMentions(line, offset, isCommand && !isHypothetical(`${lead} ${comment} ${remark}`), folder);
    folder = /^\s*(?:\$ )?cd\s+(\S+)\s*(?:#.*)?$/.exec(line)?.[1] ?? folder;
    return mentions;
  });
}

const spaces = ({ length }: string): string => " ".repeat(length);

function proseMentions(text: string, from: number, to: number): Mention[] {
  // The label of a link is judged by its destination.
  const block = text.slice(from, to).replaceAll(LINK, spaces);
  if (!/[`/]/.test(block)) return [];
  function inSentence({ 0: whole, index }: RegExpExecArray, mentions: Mention[]): Mention[] {
    const isDoubtful =
      mentions.length > 0 && isHypothetical(sentenceAt(text, from + index, from + index + whole.length));
    return isDoubtful ? mentions.map((mention) => ({ ...mention, isClaim: false })) : mentions;
  }
  const inCode = [...block.matchAll(CODE_SPAN)].flatMap((match) => {
    const [, ticks = "", code = ""] = match;
    const read = code.includes(" ") ? shellMentions : pathMention;
    return inSentence(match, read(code, from + match.index + ticks.length, true));
  });
  const bare = [...block.replaceAll(CODE_SPAN, spaces).matchAll(PROSE_PATH)].flatMap((match) =>
    inSentence(match, pathMention(match[0], from + match.index, !match[0].endsWith("/"))),
  );
  return [...inCode, ...bare];
}

function linkMentions(text: string): LinkMention[] {
  return findReferences(text).flatMap((reference) => {
    const { kind, destination, start, end } = reference;
    // `@ada` and `@scope/package` are no imports.
    const isFile = kind === "link" ? /[./]/.test(destination) : /\.mdc?$|^\.\.?\/|\/.*\.\w+$/.test(destination);
    if (!isFile || !namesPath(destination) || /[{}<>*$]|\.\.\./.test(destination)) return [];
    return { kind: "link", reference, start, end, isClaim: !isPlaceholder(destination) };
  });
}

/** In text order. */
export function findMentions(text: string): Mention[] {
  const prose = findMarkdownBlocks(text).filter(({ kind }) => kind !== "raw");
  return [
    ...prose.flatMap(({ start, end }) => proseMentions(text, start, end)),
    ...findFences(text).flatMap((fence) => fenceMentions(text, fence)),
    ...linkMentions(text),
  ].sort((a, b) => a.start - b.start);
}
