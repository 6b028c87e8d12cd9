import type { VNode } from "preact";
import { codePoint, HIDDEN } from "../hidden.js";

/** One of our own messages, whose literals are in backticks. */
export function Message({ text }: { text: string }): VNode {
  return (
    <span>
      {text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </span>
  );
}

export function Paragraph(props: { text: string; class?: string }): VNode {
  return (
    <p class={props.class}>
      <Message text={props.text} />
    </p>
  );
}

/** Text in which the words that a search found are marked. */
export function Found({ text, words = [] }: { text: string; words?: readonly string[] }): VNode {
  const longestFirst = words.filter(Boolean).sort((a, b) => b.length - a.length);
  const pattern = longestFirst.map((word) => word.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
  const parts = pattern ? text.split(new RegExp(`(${pattern})`, "i")) : [text];
  return (
    <span>
      {parts.map((part, index) =>
        index % 2 ? (
          <mark key={index} class="found">
            {part}
          </mark>
        ) : (
          part
        ),
      )}
    </span>
  );
}

function marked(line: string, words?: readonly string[]): (string | VNode)[] {
  return line.split(HIDDEN).map((part, index) =>
    index % 2 ? (
      <mark key={index} title="A character that does not show">
        {codePoint(part)}
      </mark>
    ) : words?.length ? (
      <Found key={index} text={part} words={words} />
    ) : (
      part
    ),
  );
}

/** Lines are laid out in blocks, so that the browser can skip those that are out of sight. */
const BLOCK = 200;

interface Line {
  /** What stands in the margin, where a copy of the text does not take it along. */
  readonly margin: string | number;
  readonly text: string;
  readonly kind?: string;
}

function Lines(props: {
  text: string;
  kind: string;
  words?: readonly string[];
  describe: (line: string, index: number) => Line;
}): VNode {
  const lines = props.text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map(props.describe);
  const starts = Array.from({ length: Math.ceil(lines.length / BLOCK) }, (_, index) => index * BLOCK);
  return (
    <div class={`lines ${props.kind}`}>
      {starts.map((start) => (
        <div key={start} class="block">
          {lines.slice(start, start + BLOCK).map(({ margin, text, kind }, index) => (
            <div key={index} data-line={margin} class={kind}>
              {marked(text, props.words)}
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}

function textLine(text: string, index: number): Line {
  const kind = /^#{1,6} /.test(text) ? "heading" : /^<!--.*-->$/.test(text) ? "comment" : undefined;
  return { margin: index + 1, text, kind };
}

/** Text exactly as an agent gets it. It is never rendered as markdown, which would hide comments and addresses. */
export function Text({ text, words }: { text: string; words?: readonly string[] }): VNode {
  return <Lines text={text} words={words} kind="numbered" describe={textLine} />;
}

export function TextCard({ text }: { text: string }): VNode {
  return (
    <div class="card">
      <Text text={text} />
    </div>
  );
}

function patchLine(line: string): Line {
  if (!/^[ +-]/.test(line)) return { margin: "", text: line, kind: "hunk" };
  const margin = line.charAt(0);
  return { margin, text: line.slice(1), kind: { "+": "added", "-": "removed" }[margin] };
}

/** A unified diff, from its first hunk on. */
export function Patch({ patch }: { patch: string }): VNode {
  return <Lines text={patch.slice(Math.max(0, patch.search(/^@@/m)))} kind="patch" describe={patchLine} />;
}
