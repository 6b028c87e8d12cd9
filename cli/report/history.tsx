/** The slides of what happened on the way: attempts that failed, earlier findings, and what people answered. */
import type { RunDetail, WorkerDetail } from "../../core/ops/runs/detail.js";
import type { Decision } from "../../schema/generated/run.js";
import type { Tone } from "../dashboard/page/ui/feedback.js";
import { Message } from "../dashboard/page/ui/text.js";
import { describeFinding } from "../dashboard/page/views/runs/parts.js";
import { entry } from "./entry.js";
import { type Slide, type SlideBlock, toSlides } from "./paging.js";

function textEntry(label: string, tone: Tone, lines: readonly string[]): SlideBlock {
  const content = lines.map((line, at) => (
    <p key={at} class={at === 0 ? "claim" : undefined}>
      <Message text={line} />
    </p>
  ));
  return entry(label, tone, lines, content);
}

/** A failure that still waits for a person is among what is open. */
function failures({ workers, gates, needsHuman }: RunDetail): SlideBlock[] {
  const open = needsHuman.flatMap(({ kind, worker, gate }) => (kind === "proposal" ? [] : (worker ?? gate)));
  return [...workers, ...gates].flatMap(({ id, attempts }) =>
    (open.includes(id) ? attempts.slice(0, -1) : attempts).flatMap(({ failure }, at) =>
      failure ? textEntry("failed", "bad", `\`${id}\`, attempt ${at + 1}: ${failure}`.split("\n")) : [],
    ),
  );
}

/** Those that its last result does not repeat. Nobody is sent to fix a finding that does not block. */
function earlierFindings({ id, attempts, result }: WorkerDetail): SlideBlock[] {
  const last = new Set(result?.findings?.map(describeFinding));
  const all = new Set(attempts.flatMap(({ findings = [] }) => findings.map(describeFinding)));
  return [...all].flatMap((text) =>
    last.has(text) ? [] : textEntry("finding", "neutral", [`\`${id}\` found earlier: ${text}`]),
  );
}

function answerEntry({ need, worker, gate, question, answer, by, text }: Decision): SlideBlock {
  const asked = `\`${worker ?? gate ?? need}\`${question ? `: ${question}` : ""}`;
  const lines = `${asked}\n${text ? `${by}: ${text}` : `By ${by}`}`.split("\n");
  return textEntry(answer, answer === "denied" ? "bad" : "neutral", lines);
}

export function historySlides(run: RunDetail): Slide[] {
  return [
    ...toSlides("Earlier attempts", [...failures(run), ...run.workers.flatMap(earlierFindings)]),
    ...toSlides("Questions and answers", run.decisions.map(answerEntry)),
  ];
}
