import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { describeCost, describeUsage } from "../../../../../core/base/usage-text.js";
import { count } from "../../../../../core/base/words.js";
import type { RunSummary, RunsList, UnreadableRun } from "../../../../../schema/generated/output/runs.js";
import { useApi } from "../../api.js";
import { linkTo, type Params, type ViewProps } from "../../location.js";
import { Empty, Loaded } from "../../ui/feedback.js";
import { List } from "../../ui/list.js";
import { Badge, Split } from "../../ui/parts.js";
import { RunBadge } from "./parts.js";
import { RunPage } from "./run.js";

const POLL_MS = 2000;

export const useRunsWaiting = (): number | undefined => useApi("runsWaiting", {}, POLL_MS).data?.count;

function Row({ run }: { run: RunSummary | UnreadableRun }): VNode {
  const known = "title" in run ? run : undefined;
  const done = known?.status !== "waiting" && known?.workers && `${known.workersDone}/${known.workers}`;
  const progress = known?.kind === "task" ? "task" : done;
  return (
    <div class="run-row">
      <span class="clip">{known?.title ?? run.id}</span>
      {known ? <RunBadge {...known} /> : <Badge tone="bad">unreadable</Badge>}
      <code class="clip muted">{run.id}</code>
      <span class="number muted">
        {[progress, describeCost(known?.usage, known?.unpriced)].filter(Boolean).join(" · ")}
      </span>
    </div>
  );
}

function Runs({ list, id, params }: { list: RunsList; id?: string; params: Params }): VNode {
  const { runs, unreadable, total } = list;
  const all = [...runs, ...unreadable];
  if (id === undefined) {
    return (
      <Empty title="No runs yet" command="contexts plan spec.md">
        A run splits a spec among agents. Its plan shows here for you to approve, and then its progress.
      </Empty>
    );
  }
  const side = (
    <>
      <div class="toolbar muted">
        {count(runs.length, "run")}: {describeUsage(total)}
      </div>
      <List
        label="Runs"
        items={all}
        chosen={all.find((run) => run.id === id)}
        linkOf={(run) => linkTo("runs", { run: run.id })}
        rowHeight={56}
      >
        {(run) => <Row run={run} />}
      </List>
    </>
  );
  const isRunning = runs.some((run) => run.id === id && run.kind === "run" && run.status === "running");
  return (
    <Split side={side} back={params.run && linkTo("runs")}>
      <RunPage key={id} id={id} worker={params.worker} isRunning={isRunning} />
    </Split>
  );
}

export function RunsView({ params }: ViewProps): VNode {
  const answer = useApi("runs", {}, POLL_MS);
  // The newest run opens by itself, but one that is planned later must not take its place.
  const open = useRef(params.run);
  open.current = params.run ?? open.current ?? (answer.data?.runs[0] ?? answer.data?.unreadable[0])?.id;
  return <Loaded answer={answer}>{(list) => <Runs list={list} id={open.current} params={params} />}</Loaded>;
}
