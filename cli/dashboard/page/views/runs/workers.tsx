import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { describeCost, describeTime, describeUsage } from "../../../../../core/base/usage-text.js";
import type { RunDetail, WorkerDetail } from "../../../../../core/ops/runs/detail.js";
import { linkTo } from "../../location.js";
import { Badge, Section } from "../../ui/parts.js";
import { Message, Paragraph } from "../../ui/text.js";
import { type Listing, Listings, resultListings, StateBadge, Table } from "./parts.js";
import { stateOfWorker } from "./states.js";

function WorkerBadges({ worker }: { worker: WorkerDetail }): VNode {
  const { verdict } = worker;
  return (
    <span class="badges">
      <StateBadge state={worker.status} word={stateOfWorker(worker)} />
      {verdict && <Badge>{verdict}</Badge>}
    </span>
  );
}

export function WorkerCard({ worker }: { worker: WorkerDetail }): VNode {
  const { id, archetype, units, dependsOn, parent, objective, result, attempts, changed, desk: worktree } = worker;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    card.current?.scrollIntoView({ block: "nearest" });
  }, [id]);
  const lists: Listing[] = [
    ["Waits for", dependsOn.length > 0 ? [dependsOn.map((one) => `\`${one}\``).join(", ")] : []],
    ["Objective", objective ? [objective] : []],
    ...(result ? resultListings(result) : []),
    ["Files", changed.map((file) => `\`${file}\``)],
    ["Failures", attempts.flatMap(({ failure }, at) => (failure ? `Attempt ${at + 1}: ${failure}` : []))],
    ["Unmerged work", worktree ? [`\`${worktree}\``] : []],
  ];
  return (
    <aside ref={card} class="card worker" aria-label={id}>
      <div class="row">
        <h3 class="mono">{id}</h3>
        <WorkerBadges worker={worker} />
        <span class="muted grow">
          {archetype} of {units.join(", ")}
          {parent && `, added for ${parent}`}
        </span>
        {attempts.length > 0 && <span class="muted">{describeUsage(worker)}</span>}
      </div>
      {result && <Paragraph class="claim" text={result.summary} />}
      <Listings lists={lists.filter(([, items]) => items.length > 0)} />
    </aside>
  );
}

export function Workers({ run: { id, workers } }: { run: RunDetail }): VNode {
  return (
    <Section title="Workers">
      <Table name="workers" texts={["Worker", "State", "Report"]} numbers={["Time", "Cost"]}>
        {workers.map((worker) => (
          <tr key={worker.id}>
            <td>
              <a class="mono" href={linkTo("runs", { run: id, worker: worker.id })}>
                {worker.id}
              </a>
            </td>
            <td>
              <WorkerBadges worker={worker} />
            </td>
            <td>
              <Message text={worker.result?.summary ?? ""} />
            </td>
            <td class="number muted">{worker.attempts.length > 0 && describeTime(worker.elapsedMs)}</td>
            <td class="number muted">{describeCost(worker.usage)}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
