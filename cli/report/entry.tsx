import type { Tone } from "../dashboard/page/ui/feedback.js";
import { Badge } from "../dashboard/page/ui/parts.js";
import { Message } from "../dashboard/page/ui/text.js";
import { estimateLines, type SlideBlock } from "./paging.js";

export const PADDING = 1.1;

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
