/** The slides of what happened on the way: attempts that failed, earlier findings, and what people answered. */
import type { RunDetail, WorkerDetail } from "../../core/ops/runs/detail.js";
import type { Decision } from "../../schema/generated/run.js";
import type { Tone } from "../dashboard/page/ui/feedback.js";
import { describeFinding } from "../dashboard/page/views/runs/parts.js";
import { type Slide, type SlideBlock, textEntry, toSlides } from "./paging.js";

const event = (label: string, tone: Tone, lines: string[]): SlideBlock => textEntry(label, tone, lines, "claim");

/** A failure that still waits for a person is among what is open. */
function failures({ workers, gates, needsHuman }: RunDetail): SlideBlock[] {
  const open = needsHuman.flatMap(({ kind, worker, gate }) => (kind === "proposal" ? [] : (worker ?? gate)));
  return [...workers, ...gates].flatMap(({ id, attempts }) =>
    (open.includes(id) ? attempts.slice(0, -1) : attempts).flatMap(({ failure }, at) =>
      failure ? event("failed", "bad", `\`${id}\`, attempt ${at + 1}: ${failure}`.split("\n")) : [],
    ),
  );
}

/** Those that its last result does not repeat. Nobody is sent to fix a finding that does not block. */
function earlierFindings({ id, attempts, result }: WorkerDetail): SlideBlock[] {
  const last = new Set(result?.findings?.map(describeFinding));
  const all = new Set(attempts.flatMap(({ findings = [] }) => findings.map(describeFinding)));
  return [...all].flatMap((text) =>
    last.has(text) ? [] : event("finding", "neutral", [`\`${id}\` found earlier: ${text}`]),
  );
}

function answerEntry({ need, worker, gate, question, answer, by, text }: Decision): SlideBlock {
  const asked = `\`${worker ?? gate ?? need}\`${question ? `: ${question}` : ""}`;
  const lines = `${asked}\n${text ? `${by}: ${text}` : `By ${by}`}`.split("\n");
  return event(answer, answer === "denied" ? "bad" : "neutral", lines);
}

export function historySlides(run: RunDetail): Slide[] {
  return [
    ...toSlides("Earlier attempts", [...failures(run), ...run.workers.flatMap(earlierFindings)]),
    ...toSlides("Questions and answers", run.decisions.map(answerEntry)),
  ];
}
