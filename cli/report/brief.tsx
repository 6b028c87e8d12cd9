/** The slides of what a run was asked to do. */
import type { VNode } from "preact";
import { splitAtFences } from "../../core/formats/markdown/fences.js";
import { FRONTMATTER } from "../../core/install/disk/instruction-block.js";
import type { RunDetail } from "../../core/ops/runs/detail.js";
import { Message } from "../dashboard/page/ui/text.js";
import { briefListings, Listings } from "../dashboard/page/views/runs/parts.js";
import { chunksOf, estimateLines, type Slide, type SlideBlock, toSlides } from "./paging.js";

const POINTS_TOGETHER = 10;
const CODE_TOGETHER = 18;

function ProseLine({ line, isLast }: { line: string; isLast: boolean }): VNode {
  const heading = /^#{1,6} (.*)/.exec(line)?.[1];
  if (heading) return <h3 class="prose">{heading}</h3>;
  const text = <Message text={line.replace(/^(\s*)[-*] /, "$1• ")} />;
  return <p class={isLast ? "prose last" : "prose"}>{text}</p>;
}

function proseBlocks(text: string): SlideBlock[] {
  const whole = text.trim().split(/\n\s*\n/);
  const paragraphs = whole.filter(Boolean).flatMap((paragraph) => chunksOf(paragraph.split("\n"), POINTS_TOGETHER));
  return paragraphs.map((lines) => ({
    lines: 0.6 + 1.1 * estimateLines(lines, 95),
    leads: lines.length === 1 && /^#+ /.test(lines[0] ?? ""),
    content: lines.map((line, at) => <ProseLine key={at} line={line} isLast={at === lines.length - 1} />),
  }));
}

function codeBlocks(text: string): SlideBlock[] {
  return chunksOf(text.trimEnd().split("\n"), CODE_TOGETHER).map((lines) => ({
    lines: 1.8 + 0.85 * estimateLines(lines),
    content: <pre class="verbatim">{lines.join("\n")}</pre>,
  }));
}

export function briefSlides(run: RunDetail): Slide[] {
  const { brief } = run;
  const spec = run.spec.replace(FRONTMATTER, "").replaceAll("\r\n", "\n").trimStart();
  const goal = brief && !spec.includes(brief.goal) ? `${brief.goal}\n\n` : "";
  const text = `${goal}${spec.replace(/^# .*\n(?=\s*\S)/, "").trim()}`;
  const blocks = splitAtFences(text).flatMap((one) => (one.kind === "code" ? codeBlocks : proseBlocks)(one.text));
  const lists = briefListings(run).flatMap(([title, items]) => {
    const added = items.filter((item) => !spec.includes(item));
    return chunksOf(added, POINTS_TOGETHER).map((some) => ({
      lines: 0.8 + estimateLines(some),
      content: <Listings lists={[[title, some]]} />,
    }));
  });
  return toSlides("Brief", [...blocks, ...lists]);
}
