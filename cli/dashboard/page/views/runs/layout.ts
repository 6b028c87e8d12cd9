/**
 * The layout of a run's graph. Two things keep a large run legible: an arrow that others imply is left out, and
 * workers with the same arrows share one box, as a grid.
 */
import { Graph, layout } from "@dagrejs/dagre";
import type { WorkerView } from "../../../../../schema/generated/output/run.js";

interface Point {
  readonly x: number;
  readonly y: number;
}

export interface PixelSize {
  readonly width: number;
  readonly height: number;
}

interface Box extends PixelSize, Point {
  readonly cells: readonly (Point & { readonly id: string })[];
}

export interface GraphLayout extends PixelSize {
  readonly boxes: readonly Box[];
  /** As SVG paths. */
  readonly arrows: readonly string[];
  /** How much it may be enlarged to fill its room; below 1 if it does not fit. */
  readonly fit: number;
}

type Predecessors = ReadonlyMap<string, readonly string[]>;
type Arrangement = Omit<GraphLayout, "fit">;
type Direction = "LR" | "TB";

const GAP = 6;
const COLUMNS = [1, 2, 3, 4, 6, 8];

/** A worker that was added waits for nobody, since what it follows had ended by then. */
function predecessorsOf(worker: WorkerView, workers: readonly WorkerView[]): string[] {
  const sharesUnit = ({ units }: WorkerView): boolean => units.some((unit) => worker.units.includes(unit));
  if (["integrator", "tester", "reviewer"].includes(worker.archetype) && !worker.parent) {
    // It waits for the gates of its units, and so for their fixers.
    const fixers = workers.filter(
      (other) => other.archetype === "fixer" && !workers.some(({ id }) => id === other.parent),
    );
    return [...worker.dependsOn, ...fixers.filter(sharesUnit).map(({ id }) => id)];
  }
  if (!worker.parent || worker.dependsOn.length > 0) return worker.dependsOn;
  const parent = workers.find(({ id }) => id === worker.parent);
  if (parent && !parent.dependsOn.includes(worker.id)) return [parent.id];
  const isCause = ({ id, archetype }: WorkerView): boolean =>
    parent ? parent.dependsOn.includes(id) : archetype === "implementer" || archetype === "fixer";
  return workers
    .slice(0, workers.indexOf(worker))
    .flatMap((other) => (sharesUnit(other) && isCause(other) ? other.id : []));
}

function withoutImplied(predecessors: Predecessors): Predecessors {
  return new Map(
    Array.from(predecessors, ([id, direct]) => {
      const implied = new Set(direct.flatMap((one) => predecessors.get(one) ?? []));
      for (const one of implied) for (const earlier of predecessors.get(one) ?? []) implied.add(earlier);
      return [id, direct.filter((one) => !implied.has(one)).sort()];
    }),
  );
}

function groupsOf(predecessors: Predecessors): string[][] {
  const groups = new Map<string, string[]>();
  for (const [id, earlier] of predecessors) {
    const later = [...predecessors.keys()].filter((other) => predecessors.get(other)?.includes(id));
    const arrows = JSON.stringify([earlier, later]);
    groups.set(arrows, [...(groups.get(arrows) ?? []), id]);
  }
  return [...groups.values()];
}

function gridOf(ids: readonly string[], cell: PixelSize, mostColumns: number): PixelSize & Pick<Box, "cells"> {
  const rows = Math.ceil(ids.length / mostColumns);
  const columns = Math.ceil(ids.length / rows);
  const pad = ids.length > 1 ? GAP : 0;
  const [across, down] = [cell.width + GAP, cell.height + GAP];
  return {
    width: columns * across - GAP + 2 * pad,
    height: rows * down - GAP + 2 * pad,
    cells: ids.map((id, at) => ({ id, x: pad + (at % columns) * across, y: pad + Math.floor(at / columns) * down })),
  };
}

/** The middle of a box's side: the one that arrows leave by (1), or arrive at (-1). */
function portOf({ x, y, width, height }: Point & PixelSize, direction: Direction, side: number): Point {
  return direction === "LR" ? { x: x + (side * width) / 2, y } : { x, y: y + (side * height) / 2 };
}

function curveThrough(points: readonly Point[], direction: Direction): string {
  const steps = points.map(({ x, y }, at) => {
    const from = points[at - 1];
    if (!from) return `M${x} ${y}`;
    const [midX, midY] = [(from.x + x) / 2, (from.y + y) / 2];
    return `C${direction === "LR" ? `${midX} ${from.y} ${midX} ${y}` : `${from.x} ${midY} ${x} ${midY}`} ${x} ${y}`;
  });
  return steps.join("");
}

function arrange(before: Predecessors, cell: PixelSize, direction: Direction, columns: number): Arrangement {
  const graph = new Graph();
  graph.setGraph({ rankdir: direction, nodesep: 12, edgesep: 6, ranksep: 44, marginx: 4, marginy: 4 });
  const groups = groupsOf(before);
  const grids = groups.map((ids) => gridOf(ids, cell, columns));
  const groupOf = new Map(groups.flatMap((ids, at) => ids.map((id) => [id, `${at}`])));
  for (const [at, { width, height }] of grids.entries()) graph.setNode(`${at}`, { width, height });
  for (const [id, earlier] of before) {
    for (const one of earlier) graph.setEdge(groupOf.get(one) as string, groupOf.get(id) as string, {});
  }
  layout(graph);
  const { width, height }: PixelSize = graph.graph();
  const boxes = grids.map((grid, at) => {
    const { x, y }: Point = graph.node(`${at}`);
    return { ...grid, x: x - grid.width / 2, y: y - grid.height / 2 };
  });
  const arrows = graph.edges().map((edge: { v: string; w: string }) => {
    const [from, to] = [portOf(graph.node(edge.v), direction, 1), portOf(graph.node(edge.w), direction, -1)];
    const bends: Point[] = graph.edge(edge).points.slice(1, -1);
    return curveThrough([from, ...(bends.length > 1 ? bends : []), to], direction);
  });
  return { width, height, boxes, arrows };
}

/** The first arrangement that fits the room, or else the one that comes closest. */
export function layOutGraph(workers: readonly WorkerView[], cell: PixelSize, room: PixelSize): GraphLayout {
  const predecessors = withoutImplied(new Map(workers.map((worker) => [worker.id, predecessorsOf(worker, workers)])));
  const largest = Math.max(...groupsOf(predecessors).map(({ length }) => length));
  let best: GraphLayout | undefined;
  for (const columns of COLUMNS.filter((one) => one <= largest)) {
    for (const direction of ["LR", "TB"] as const) {
      const made = arrange(predecessors, cell, direction, columns);
      const tried = { ...made, fit: Math.min(room.width / made.width, room.height / made.height) };
      if (tried.fit >= 1) return tried;
      if (!best || tried.fit > best.fit) best = tried;
    }
  }
  return best as GraphLayout;
}
