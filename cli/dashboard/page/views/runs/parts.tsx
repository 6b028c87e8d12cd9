/** The parts of a run that the dashboard and the report both show. */
import type { ComponentChildren, VNode } from "preact";
import { describeAdditions } from "../../../../../core/base/answers.js";
import { describeCost, describeTime, describeTokens } from "../../../../../core/base/usage-text.js";
import type { RunDetail } from "../../../../../core/ops/runs/detail.js";
import type { GateView } from "../../../../../schema/generated/output/run.js";
import type { Brief } from "../../../../../schema/generated/plan.js";
import type { Need } from "../../../../../schema/generated/run.js";
import type { ReviewFinding, WorkerResult } from "../../../../../schema/generated/worker-result.js";
import { Badge } from "../../ui/parts.js";
import { Message } from "../../ui/text.js";
import { type State, toneOf, wordOf } from "./states.js";

export type Listing = readonly [title: string, items: readonly string[]];

export function StateBadge({ state, word = wordOf(state) }: { state: State; word?: string }): VNode {
  return <Badge tone={toneOf(state)}>{word}</Badge>;
}

export const RunBadge = ({ kind, status }: Pick<RunDetail, "kind" | "status">): VNode => (
  <StateBadge state={status} word={kind === "task" && status === "running" ? "open" : undefined} />
);

/** An address that others wrote is a link only if it leads to the web. */
export function WebLink({ url, children }: { url: string; children: string }): VNode {
  return /^https?:\/\//i.test(url) ? (
    <a href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  );
}

interface TableProps {
  readonly name: string;
  /** The headings of the columns of text, and of those of numbers after them. */
  readonly texts?: readonly string[];
  readonly numbers?: readonly string[];
  readonly children: ComponentChildren;
}

export function Table({ name, texts = [], numbers = [], children }: TableProps): VNode {
  const headings = [...texts, ...numbers].map((text, at) => (
    <th key={text} class={at < texts.length ? undefined : "number"}>
      {text}
    </th>
  ));
  return (
    <div class="card">
      <table class={`table ${name}`}>
        {headings.length > 0 && (
          <thead>
            <tr>{headings}</tr>
          </thead>
        )}
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Figures({ run }: { run: RunDetail }): VNode {
  const { kind, workers, gates, elapsedMs, usage, unpriced } = run;
  const share = (parts: readonly { status: State }[], wanted: State): string | undefined =>
    parts.length > 0 ? `${parts.filter(({ status }) => status === wanted).length} of ${parts.length}` : undefined;
  const figures = {
    "Workers done": kind === "run" && share(workers, "done"),
    "Gates passed": share(gates, "passed"),
    Time: elapsedMs > 0 && describeTime(elapsedMs),
    Tokens: describeTokens(usage),
    Cost: describeCost(usage, unpriced),
  };
  const known = Object.entries(figures).filter(([, value]) => value);
  return (
    <dl class="figures">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function listings(lists: Readonly<Record<string, readonly string[] | undefined>>): Listing[] {
  return Object.entries(lists).flatMap(([title, items]): Listing[] => (items?.length ? [[title, items]] : []));
}

export function briefListings({ brief, risks, reasons }: RunDetail): Listing[] {
  const lists: Partial<Brief> = brief ?? {};
  return listings({
    "Done when": lists.successCriteria,
    Delivers: lists.desiredArtifacts,
    "Not part of it": lists.nonGoals,
    Constraints: lists.constraints,
    Inputs: lists.inputs?.map(({ name, value, source }) => [name, value, source].filter(Boolean).join(": ")),
    Assumed: lists.assumptions,
    Missing: lists.missingInputs,
    "Left to decide": lists.deferredDecisions,
    Risks: [...(lists.risks ?? []), ...risks.map((word) => `The spec mentions \`${word}\``)],
    "Why this plan": reasons,
  });
}

export function describeFinding({ severity, repository, file, line, description, fix }: ReviewFinding): string {
  const place = [repository, file && line ? `${file}:${line}` : file].filter(Boolean).join(" ");
  return `${severity}: ${place && `\`${place}\` `}${description}${fix ? ` Fix: ${fix}` : ""}`;
}

export function resultListings({ changes, evidence, tests, findings, unresolved }: WorkerResult): Listing[] {
  return listings({
    Changes: changes,
    Evidence: evidence,
    Tests: tests,
    Findings: findings?.map(describeFinding),
    Unresolved: unresolved,
  });
}

function Points({ items }: { items: readonly string[] }): VNode {
  return (
    <ul class="points">
      {items.map((item, at) => (
        <li key={at}>
          <Message text={item} />
        </li>
      ))}
    </ul>
  );
}

export function Listings({ lists }: { lists: readonly Listing[] }): VNode {
  return (
    <dl class="listings">
      {lists.map(([title, items]) => (
        <div key={title}>
          <dt>{title}</dt>
          <dd>
            <Points items={items} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function deciderOf({ command, worker, verificationMethod }: GateView): string {
  if (command ?? worker) return `Decided by \`${command ?? worker}\``;
  return ["approval", "manual_check"].includes(verificationMethod) ? "Decided by a person" : "Nothing decides it";
}

/** `seen` is what the worker that decides it has given as evidence. */
export function GateRow({ gate, seen = [] }: { gate: GateView; seen?: readonly string[] }): VNode {
  const { id, criterion, status, gateType, evidence } = gate;
  return (
    <div class="entry">
      <div>
        <StateBadge state={status} />
      </div>
      <div>
        <p class="claim">
          <Message text={criterion} /> {gateType !== "blocking" && <Badge>{gateType}</Badge>}
        </p>
        <p class="muted">
          <code>{id}</code> · <Message text={evidence ?? deciderOf(gate)} />
        </p>
        {seen.length > 0 && <Points items={seen} />}
      </div>
    </div>
  );
}

export function NeedText({ need }: { need: Need }): VNode {
  const { id, worker, gate, reason, details = [], proposed, additions } = need;
  const work = proposed && `It would add the ${proposed.archetype} \`${proposed.id}\`, in ${proposed.units.join(", ")}`;
  // Several lines are a patch, a command's output or a reply.
  const isText = (detail: string): boolean => detail.includes("\n");
  const points = [
    ...details.filter((detail) => !isText(detail)),
    ...(work ? [work] : []),
    ...describeAdditions(additions),
  ];
  return (
    <>
      <p class="claim">
        <code>{worker ?? gate ?? id}</code> <Message text={reason} />
      </p>
      {points.length > 0 && <Points items={points} />}
      {details.filter(isText).map((text) => (
        <pre key={text} class="verbatim">
          {text}
        </pre>
      ))}
    </>
  );
}

export function Commands({ commands }: { commands: readonly string[] }): VNode {
  return (
    <div class="row">
      {commands.map((command) => (
        <code key={command} class="command">
          {command}
        </code>
      ))}
    </div>
  );
}
