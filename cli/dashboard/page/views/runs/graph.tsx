/** A run's workers and their order, in the dashboard and in the report. */
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { describeCost } from "../../../../../core/base/usage-text.js";
import type { WorkerDetail } from "../../../../../core/ops/runs/detail.js";
import { layOutGraph, type PixelSize } from "./layout.js";
import { SIGNS, stateOfWorker, toneOf } from "./states.js";

interface GraphProps {
  readonly workers: readonly WorkerDetail[];
  /** In pixels. A graph that would be illegible in it scrolls. */
  readonly room: PixelSize;
  readonly mostScale?: number;
  readonly chosen?: string;
  readonly linkOf: (worker: WorkerDetail) => string | undefined;
}

/** With more workers than this, or fewer pixels across, each gets one line. */
const COMPACT_AT = { workers: 14, width: 560 };
const LONGEST_NAME = 24;
const CHARACTER = 7.3;
const LEAST_SCALE = 0.8;

/** Names in one run differ at their ends as often as at their starts. */
const shorten = (id: string): string => (id.length > LONGEST_NAME ? `${id.slice(0, 13)}…${id.slice(-10)}` : id);

function cellOf(workers: readonly WorkerDetail[], room: PixelSize): PixelSize {
  const width = Math.ceil(Math.max(...workers.map(({ id }) => shorten(id).length)) * CHARACTER) + 38;
  return workers.length > COMPACT_AT.workers || room.width < COMPACT_AT.width
    ? { width, height: 26 }
    : { width: Math.max(width, 164), height: 62 };
}

function Cell({ worker, size }: { worker: WorkerDetail; size: PixelSize }): VNode {
  const { id, archetype, status, verdict, usage } = worker;
  const isLarge = size.height > 26;
  const baseline = isLarge ? 20 : 17;
  return (
    <>
      <rect {...size} rx="6" />
      <text x="15" y={baseline} class="sign">
        {SIGNS[status]}
      </text>
      <text x="27" y={baseline} class="name">
        {shorten(id)}
      </text>
      {isLarge && (
        <>
          <text x="27" y="36">
            {[archetype, describeCost(usage)].filter(Boolean).join(" · ")}
          </text>
          <text x="27" y="52" class="state">
            {[stateOfWorker(worker), verdict].filter(Boolean).join(" · ")}
          </text>
        </>
      )}
    </>
  );
}

export function RunGraph({ workers, room, mostScale = 1, chosen, linkOf }: GraphProps): VNode {
  const cell = cellOf(workers, room);
  const shape = JSON.stringify([room, workers.map(({ id, dependsOn }) => [id, dependsOn])]);
  const { width, height, boxes, arrows, fit } = useMemo(() => layOutGraph(workers, cell, room), [shape]);
  const scale = Math.max(LEAST_SCALE, Math.min(mostScale, fit));
  const places = new Map(boxes.flatMap((box) => box.cells.map(({ id, x, y }) => [id, `${box.x + x} ${box.y + y}`])));
  return (
    <div class="graph">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        width={Math.floor(width * scale)}
        height={Math.floor(height * scale)}
        aria-label="Workers"
      >
        <marker id="arrowhead" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="5" markerHeight="5" orient="auto">
          <path d="M0 0 6 3 0 6z" />
        </marker>
        {boxes.map(
          ({ cells, ...box }) => cells.length > 1 && <rect key={cells[0]?.id} class="group" {...box} rx="10" />,
        )}
        {arrows.map((arrow) => (
          <path key={arrow} class="arrow" d={arrow} marker-end="url(#arrowhead)" />
        ))}
        {workers.map((worker) => {
          const { id, archetype, status, parent, dependsOn } = worker;
          const after = dependsOn.length > 0 ? `, after ${dependsOn.join(", ")}` : "";
          return (
            <a
              key={id}
              href={linkOf(worker)}
              aria-current={id === chosen}
              class={`${toneOf(status)} ${status}${parent ? " added" : ""}`}
            >
              <title>{`${id}: ${archetype}, ${stateOfWorker(worker)}${after}`}</title>
              <g transform={`translate(${places.get(id)})`}>
                <Cell worker={worker} size={cell} />
              </g>
            </a>
          );
        })}
      </svg>
    </div>
  );
}

export function Legend({ workers }: Pick<GraphProps, "workers">): VNode {
  const tally = Object.entries(SIGNS).flatMap(([status, sign]) => {
    const { length } = workers.filter((worker) => worker.status === status);
    return length > 0 ? `${sign} ${length} ${status}` : [];
  });
  const added = workers.some(({ parent }) => parent) ? ["dashed: added during the run"] : [];
  return (
    <span class="worker-tally">
      {[...tally, ...added].map((text) => (
        <span key={text}>{text}</span>
      ))}
    </span>
  );
}
