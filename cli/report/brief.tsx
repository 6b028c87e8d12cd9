/** The slides of what a run was asked to do. */
import { splitAtFences } from "../../core/formats/markdown/fences.js";
import type { RunDetail } from "../../core/ops/runs/detail.js";
import { Message } from "../dashboard/page/ui/text.js";
import { briefListings, Listings } from "../dashboard/page/views/runs/parts.js";
import { chunksOf, estimateLines, type Slide, type SlideBlock, toSlides } from "./paging.js";

const POINTS_TOGETHER = 10;
const CODE_TOGETHER = 18;

function proseBlocks(text: string): SlideBlock[] {
  const paragraphs = text
    .trim()
    .split(/\n\s*\n/)
    .filter(Boolean)
    .flatMap((paragraph) => chunksOf(paragraph.split("\n"), POINTS_TOGETHER));
  return paragraphs.map(
    (lines): SlideBlock => ({
      lines: 0.6 + 1.1 * estimateLines(lines, 95),
      leads: lines.length === 1 && /^#+ /.test(lines[0] ?? ""),
      content: lines.map((line, at) => {
        const heading = /^#{1,6} (.*)/.exec(line)?.[1];
        return heading ? (
          <h3 key={at} class="prose">
            {heading}
          </h3>
        ) : (
          <p key={at} class={at === lines.length - 1 ? "prose last" : "prose"}>
            <Message text={line.replace(/^(\s*)[-*] /, "$1• ")} />
          </p>
        );
      }),
    }),
  );
}

function codeBlocks(text: string): SlideBlock[] {
  return chunksOf(text.trimEnd().split("\n"), CODE_TOGETHER).map((lines) => ({
    lines: 1.8 + 0.85 * estimateLines(lines),
    content: <pre class="verbatim">{lines.join("\n")}</pre>,
  }));
}

export function briefSlides(run: RunDetail): Slide[] {
  const { spec, brief } = run;
  const goal = brief && !spec.includes(brief.goal) ? `${brief.goal}\n\n` : "";
  const text = `${goal}${spec.replace(/^# .*\n(?=\s*\S)/, "").trim()}`;
  const told = splitAtFences(text).flatMap((one) => (one.kind === "code" ? codeBlocks : proseBlocks)(one.text));
  const lists = briefListings(run).flatMap(([title, items]) =>
    chunksOf(
      items.filter((item) => !spec.includes(item)),
      POINTS_TOGETHER,
    ).map((some) => ({
      lines: 0.8 + estimateLines(some),
      content: <Listings lists={[[title, some]]} />,
    })),
  );
  return toSlides("Brief", [...told, ...lists]);
}
