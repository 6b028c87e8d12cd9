/** Blocks of estimated height, and breaking them over slides. A wrong estimate only makes a slide grow. */
import type { ComponentChildren } from "preact";
import type { Tone } from "../dashboard/page/ui/feedback.js";
import { Badge } from "../dashboard/page/ui/parts.js";
import { Message } from "../dashboard/page/ui/text.js";

export interface SlideBlock {
  readonly content: ComponentChildren;
  /** Its height, in lines of text. */
  readonly lines: number;
  /** It heads what follows, and so must not end a slide. */
  readonly leads?: boolean;
}

export interface Slide {
  readonly title: string;
  readonly aside?: ComponentChildren;
  readonly content: ComponentChildren;
}

const SLIDE_LINES = 20.5;
const LINE_LENGTH = 105;
export const PADDING = 1.1;

export function estimateLines(texts: readonly string[], length = LINE_LENGTH): number {
  const lines = texts.flatMap((text) => text.split("\n"));
  return lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / length)), 0);
}

export function chunksOf<T>(items: readonly T[], most: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / most) }, (_, at) => items.slice(at * most, (at + 1) * most));
}

export function toSlides(
  title: string,
  blocks: readonly SlideBlock[],
  frame = (content: ComponentChildren) => content,
): Slide[] {
  const pages: SlideBlock[][] = [];
  let free = 0;
  for (const [at, block] of blocks.entries()) {
    const needed = block.lines + (block.leads ? (blocks[at + 1]?.lines ?? 0) : 0);
    if (needed > free && !blocks[at - 1]?.leads) {
      pages.push([]);
      free = SLIDE_LINES;
    }
    pages.at(-1)?.push(block);
    free -= block.lines;
  }
  return pages.map((page, at) => ({
    title,
    aside: pages.length > 1 && `${at + 1} of ${pages.length}`,
    content: frame(page.map(({ content }) => content)),
  }));
}

/** A row with a badge before its content. `texts` are what the content shows, from which its height is guessed. */
export function entry(label: string, tone: Tone, texts: readonly string[], content: SlideBlock["content"]): SlideBlock {
  return {
    lines: PADDING + estimateLines(texts),
    content: (
      <div class="entry wide">
        <div>
          <Badge tone={tone}>{label}</Badge>
        </div>
        <div>{content}</div>
      </div>
    ),
  };
}

/** A row of plain paragraphs. `firstClass` styles the first of them. */
export function textEntry(label: string, tone: Tone, lines: readonly string[], firstClass?: string): SlideBlock {
  const content = lines.map((line, at) => (
    <p key={at} class={at === 0 ? firstClass : undefined}>
      <Message text={line} />
    </p>
  ));
  return entry(label, tone, lines, content);
}
