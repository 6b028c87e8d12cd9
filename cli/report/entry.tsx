import type { Tone } from "../dashboard/page/ui/feedback.js";
import { Badge } from "../dashboard/page/ui/parts.js";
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
