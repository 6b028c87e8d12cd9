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
/** A line number, an anchor or a test's name after a file. */
const LOCATION = /(?<=\.\w+)(?::|#).*/;
const SHELL_LANGUAGE = /^(?:(?:ba|z|fi)?sh|shell|console|terminal|powershell)$/i;
const BEFORE_PROGRAM = /^(?:\w+=|(?:env|time|sudo|corepack)$)/;
/** The word after one of these may equal a script's name without being it. */
const PLACE_OPTION = /^(?:-[CFd]|--(?:filter|workspace|prefix|dir|cwd)|workspace)$/;
const TREE_ENTRY = /^(.*?)[├└][─-]+\s*(\S+)/;

/** A path without the `./`, `../` or `/` before it, and without a final slash. */
export const tailOf = (written: string): string => written.replaceAll(/^(?:\.{0,2}\/)+|\/$/g, "");

function pathMention(word: string, start: number, isClaim: boolean): PathMention[] {
  const path = word.replace(LOCATION, "");
  const isPath = PATH.test(path) && /\/|\.[a-z]/.test(path) && /\p{L}/u.test(path) && !/\.{3}|^\/[^/]*$/.test(path);
  return isPath
    ? [{ kind: "path", path, start, end: start + path.length, isClaim: isClaim && !isPlaceholder(path) }]
    : [];
}

/** The words of each simple command of a line, from its program on. */
function commandsIn(line: string): string[][] {
  const plain = line.replace(/^\s*[$%>]\s/, "").replaceAll(/<[^<>]+>/g, UNKNOWN_VALUE);
  return parseShellCommands(plain).map((words) => words.slice(words.findIndex((word) => !BEFORE_PROGRAM.test(word))));
}

/** `folder` is where an earlier line has gone with `cd`. */
function shellMentions(line: string, offset: number, isClaim: boolean, folder?: string): Mention[] {
  const mentions: Mention[] = [];
  let [cwd, reached] = [folder, 0];
  for (const words of commandsIn(line)) {
    const [program = "", operand] = words;
    const invocations = invocationsOf(words);
    for (const [index, word] of words.entries()) {
      const at = line.indexOf(word, reached);
      if (at < 0) continue;
      reached = at + word.length;
      const span = { start: offset + at, end: offset + reached, isClaim: isClaim && !isPlaceholder(word) };
      const isOption = PLACE_OPTION.test(words[index - 1] ?? "");
      if (index > 0 && !isOption && invocations[0]?.name === word) {
        const invocation = invocations.shift() as Invocation;
        const folders = [cwd ?? [], invocation.folder ?? []].flat();
        mentions.push({
          ...span,
          kind: "command",
          invocation: { ...invocation, folder: folders.join("/") || undefined },
        });
      } else if (word.includes("/")) {
        // Most operands are examples or outputs. A script that is run, or a folder that is entered, must exist.
        const mustExist =
          index === 0 || (index === 1 && (program === "cd" || SHELL.test(program) || INTERPRETER.test(program)));
        mentions.push(...pathMention(word, span.start, isClaim && mustExist && cwd === undefined));
      }
    }
    if (program === "cd") cwd = cwd === undefined || cwd === folder ? operand : `${cwd}/${operand}`;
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
    const end = offset + entry.length;
    return pathMention(above + name, 0, false).map((mention) => ({ ...mention, start: end - name.length, end }));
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

function proseMentions(text: string, from: number, to: number): Mention[] {
  const block = text.slice(from, to);
  if (!/[`/]/.test(block)) return [];
  const isClaim = (index: number, { length }: string): boolean =>
    !isHypothetical(sentenceAt(text, from + index, from + index + length));
  // The label of a link is judged by its destination.
  const unlinked = block.replaceAll(LINK, (link) => " ".repeat(link.length));
  const inCode = [...unlinked.matchAll(CODE_SPAN)].flatMap(
    ({ 0: span, 1: ticks = "", 2: code = "", index }): Mention[] => {
      const start = from + index + ticks.length;
      const mentions = code.includes(" ") ? shellMentions(code, start, true) : pathMention(code, start, true);
      return mentions.length === 0 || isClaim(index, span)
        ? mentions
        : mentions.map((one) => ({ ...one, isClaim: false }));
    },
  );
  const bare = [...unlinked.replaceAll(CODE_SPAN, (span) => " ".repeat(span.length)).matchAll(PROSE_PATH)];
  return [
    ...inCode,
    ...bare.flatMap(({ 0: word, index }) =>
      pathMention(word, from + index, !word.endsWith("/") && isClaim(index, word)),
    ),
  ];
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
