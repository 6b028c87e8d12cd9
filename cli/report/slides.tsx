/** The slides of a run's report, in order. */
import { describeCost, describeTime, describeTokens } from "../../core/base/usage-text.js";
import { count, quoteAll } from "../../core/base/words.js";
import type { RunDetail } from "../../core/ops/runs/detail.js";
import type { RunReport } from "../../core/ops/runs/report.js";
import type { WorkerView } from "../../schema/generated/output/run.js";
import type { Tone } from "../dashboard/page/ui/feedback.js";
import { Message } from "../dashboard/page/ui/text.js";
import { Legend, RunGraph } from "../dashboard/page/views/runs/graph.js";
import { Commands, describeFinding, GateRow, NeedText, StateBadge, Table } from "../dashboard/page/views/runs/parts.js";
import { briefSlides } from "./brief.js";
import { changeSlides } from "./changes.js";
import { historySlides } from "./history.js";
import { entry, estimateLines, PADDING, type Slide, type SlideBlock, textEntry, toSlides } from "./paging.js";

const GRAPH_ROOM = { width: 1120, height: 500 };

const anchorOf = (worker: string): string => `worker-${worker}`;

function graphSlide({ workers }: RunDetail): Slide {
  const linkOf = (one: WorkerView): string | undefined =>
    one.attempts.length > 0 ? `#${anchorOf(one.id)}` : undefined;
  const graph = <RunGraph workers={workers} room={GRAPH_ROOM} mostScale={1.6} linkOf={linkOf} />;
  return { title: "Graph", aside: <Legend workers={workers} />, content: graph };
}

function criteriaSlides({ gates, workers }: RunDetail): Slide[] {
  if (gates.length === 0) return [{ title: "Criteria", content: <p class="lead muted">It has no gates.</p> }];
  const blocks = gates.map((gate, at) => {
    // One verdict may decide many criteria, and its evidence is shown once.
    const isFirst = gates.findIndex(({ worker }) => worker === gate.worker) === at;
    const result = isFirst && gate.evidence ? workers.find(({ id }) => id === gate.worker)?.result : undefined;
    const seen = [...(result?.evidence ?? []), ...(result?.tests ?? [])];
    const lines = PADDING + estimateLines([gate.criterion, `${gate.id} ${gate.evidence}`, ...seen]);
    return { lines, content: <GateRow gate={gate} seen={seen} /> };
  });
  return toSlides("Criteria", blocks);
}

function openSlides({ status, needsHuman, workers, gates, unverified, brief, next }: RunDetail): Slide[] {
  const noted = (label: string, tone: Tone, texts: readonly string[] = []): SlideBlock[] =>
    texts.map((text) => textEntry(label, tone, [text]));
  const shown = new Set(needsHuman.flatMap(({ details = [] }) => details));
  const asked = needsHuman.map((need) => need.gate ?? need.worker);
  const left = (parts: readonly { id: string; status: string }[], lead: string): string[] => {
    const unfinished = parts.filter((part) => ["pending", "running", "skipped"].includes(part.status));
    const open = unfinished.map(({ id }) => id).filter((id) => !asked.includes(id));
    return open.length > 0 ? [`${lead}: ${quoteAll(open)}`] : [];
  };
  const failed = gates.flatMap((gate) => (gate.status === "failed" ? gate.criterion : []));
  const blocks = [
    ...noted("approval", "warn", status === "waiting" ? ["The plan waits for approval"] : []),
    ...needsHuman.map((need) =>
      entry(need.kind, "warn", [need.reason, ...(need.details ?? [])], <NeedText need={need} />),
    ),
    ...noted("unverified", "bad", unverified),
    ...noted("failed", "bad", failed),
    ...workers.flatMap(({ id, result }) => {
      const unresolved = result?.unresolved?.filter((text) => !shown.has(text)).map((text) => `\`${id}\` ${text}`);
      const findings = result?.findings?.filter(({ severity }) => severity !== "blocking").map(describeFinding);
      return [...noted("unresolved", "warn", unresolved), ...noted("finding", "neutral", findings)];
    }),
    ...noted("to decide", "neutral", brief?.deferredDecisions),
    ...noted("missing", "neutral", brief?.missingInputs),
    ...noted("unfinished", "neutral", [...left(workers, "Not done"), ...left(gates, "Not decided")]),
  ];
  const nothing = { lines: 2, content: <p class="lead muted">Nothing is open.</p> };
  const steps = next.length > 0 ? [entry("next", "accent", next, <Commands commands={next} />)] : [];
  return toSlides("What is open", [...(blocks.length > 0 ? blocks : [nothing]), ...steps]);
}

function workerSlides({ kind, workers, elapsedMs, usage, unpriced }: RunDetail): Slide[] {
  const numbers = (ms: number, used: RunDetail["usage"], short = 0): SlideBlock["content"] =>
    [ms > 0 ? describeTime(ms) : undefined, describeTokens(used), describeCost(used, short)].map((text, at) => (
      <td key={at} class="number">
        {text ?? "–"}
      </td>
    ));
  const started = workers.filter(({ attempts }) => attempts.length > 0);
  if (started.length === 0) return [];
  const rows = started.map((worker) => ({
    lines: 0.55 + 0.85 * estimateLines([worker.result?.summary ?? ""], 60),
    content: (
      <tr id={anchorOf(worker.id)}>
        <td>
          <code>{worker.id}</code>
        </td>
        <td>
          <StateBadge state={worker.status} word={worker.verdict} />
        </td>
        <td class="said">
          <Message text={worker.result?.summary ?? ""} />
        </td>
        {numbers(worker.elapsedMs, worker.usage)}
      </tr>
    ),
  }));
  const note = unpriced > 0 ? `No cost was reported for ${count(unpriced, "attempt")}` : "";
  const total = {
    lines: 1.4,
    content: (
      <tr class="total">
        <td colSpan={2}>The whole run</td>
        <td class="muted">{note}</td>
        {numbers(elapsedMs, usage, unpriced)}
      </tr>
    ),
  };
  return toSlides("Time, tokens and cost", kind === "run" ? [...rows, total] : rows, (content) => (
    <Table name="spending" texts={["Worker", "State", "Report"]} numbers={["Time", "Tokens", "Cost"]}>
      {content}
    </Table>
  ));
}

export function slidesOf(report: RunReport): Slide[] {
  const { run } = report;
  return [
    ...briefSlides(run),
    graphSlide(run),
    ...changeSlides(report),
    ...criteriaSlides(run),
    ...historySlides(run),
    ...openSlides(run),
    ...workerSlides(run),
  ];
}
