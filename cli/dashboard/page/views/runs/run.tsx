import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { describeAnswer } from "../../../../../core/base/answers.js";
import type { RunDetail, WorkerDetail } from "../../../../../core/ops/runs/detail.js";
import { post, useApi } from "../../api.js";
import { linkTo } from "../../location.js";
import { useReadVersion } from "../../stable-state.js";
import { Loaded } from "../../ui/feedback.js";
import { formatTime } from "../../ui/format.js";
import { Section } from "../../ui/parts.js";
import { Message, Paragraph } from "../../ui/text.js";
import { Action } from "./action.js";
import { Legend, RunGraph } from "./graph.js";
import { Needs } from "./needs.js";
import { Commands, Figures, RunBadge, WebLink } from "./parts.js";
import { Boundaries, Gates, PlanApproval, PlanDetails } from "./plan.js";
import { Revision, RevisionNotice } from "./revision.js";
import { TaskWorktree } from "./task.js";
import { WorkerCard, Workers } from "./workers.js";

const RUNNING_MS = 750;
const IDLE_MS = 3000;
const GRAPH_HEIGHT = 520;

interface Props {
  readonly run: RunDetail;
  readonly worker: string | undefined;
}

function Graph({ run: { id, workers }, worker }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(box.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  const chosen = workers.find((one) => one.id === worker);
  const linkOf = (one: WorkerDetail): string =>
    linkTo("runs", { run: id, worker: one === chosen ? undefined : one.id });
  return (
    <Section title="Graph" aside={<Legend workers={workers} />}>
      <div ref={box} class="card run-graph">
        {width > 0 && (
          <RunGraph workers={workers} room={{ width, height: GRAPH_HEIGHT }} chosen={worker} linkOf={linkOf} />
        )}
      </div>
      {chosen && <WorkerCard worker={chosen} />}
    </Section>
  );
}

function NextStep({ run }: Pick<Props, "run">): VNode | null {
  const { id, updatedAt, item, status, approval, needsHuman, next, planFile } = run;
  const steps = next.filter((command) => !command.startsWith("contexts approve"));
  if (item || status === "waiting" || steps.length === 0) return null;
  if (needsHuman.length > 0 && status !== "approved" && status !== "denied") return null;
  const leads: Partial<Record<typeof status, string>> = {
    approved: `Approved by ${approval?.by}. The dashboard starts no agents, so start it in a terminal:`,
    denied: `Denied by ${approval?.by}. Edit \`${planFile}\`, or remove the run:`,
    needsHuman: "Its questions are answered. Go on in a terminal:",
    interrupted: "Its process died. Resume it in a terminal:",
  };
  return (
    <output class="notice neutral next-step">
      <span>
        <Message text={leads[status] ?? "Next, in a terminal:"} />
      </span>
      <Commands commands={steps} />
      {status === "approved" && <Action label="Withdraw approval" send={() => post("withdraw", { id, updatedAt })} />}
    </output>
  );
}

function Run({ run, worker }: Props): VNode {
  const { id, title, status, kind, repositories, needsHuman, decisions } = run;
  const [isRead, onRead] = useReadVersion(run.folder, run.hash);
  const pulls = repositories.flatMap(({ id: name, shipped }) =>
    shipped?.pullRequest ? { name, url: shipped.pullRequest } : [],
  );
  const isPlan = ["waiting", "approved", "denied"].includes(status);
  const revised = useApi("revision", status === "running" ? undefined : { id }, IDLE_MS).data?.revised;
  // It is open for one approval, so that a later change does not open it by itself.
  const [openedFor, setOpenedFor] = useState<string>();
  if (revised && openedFor === run.hash) return <Revision run={revised} onClose={() => setOpenedFor(undefined)} />;
  return (
    <article class="page run" tabIndex={-1}>
      <header>
        <div class="row">
          <h2>{title}</h2>
          <RunBadge {...run} />
        </div>
        <div class="row muted">
          <code>{id}</code>
          <span>
            {kind === "task" ? "task" : run.item ? "request" : `${run.complexity} plan`} of {formatTime(run.createdAt)}
          </span>
          {pulls.map(({ url, name }) => (
            <WebLink key={name} url={url}>{`Pull request${name === "." ? "" : ` in ${name}`}`}</WebLink>
          ))}
        </div>
      </header>
      {!isPlan && <Figures run={run} />}
      <NextStep run={run} />
      {revised && <RevisionNotice onOpen={() => setOpenedFor(run.hash)} />}
      {kind === "task" && status === "running" && <TaskWorktree run={run} />}
      {status !== "waiting" && needsHuman.length > 0 && <Needs key={status} run={run} />}
      {isPlan && <PlanDetails run={run} />}
      <Graph run={run} worker={worker} />
      {isPlan ? <Boundaries run={run} /> : <Workers run={run} />}
      <Gates run={run} />
      {decisions.length > 0 && (
        <Section title="Answers">
          {decisions.map(describeAnswer).map((text, at) => (
            <Paragraph key={at} class="answer" text={text} />
          ))}
        </Section>
      )}
      {!isPlan && <PlanDetails run={run} />}
      {status === "waiting" && <PlanApproval run={run} isRead={isRead} onRead={onRead} />}
    </article>
  );
}

export function RunPage({ id, worker, isRunning }: { id: string; worker?: string; isRunning: boolean }): VNode {
  const answer = useApi("run", { id }, isRunning ? RUNNING_MS : IDLE_MS);
  return <Loaded answer={answer}>{(run) => <Run run={run} worker={worker} />}</Loaded>;
}
