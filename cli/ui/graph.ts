/** A run's workers in stages. A worker stands one stage below the last of those that it waits for. */
import { append, getOrAdd } from "../../core/base/records.js";
import type { RunView, WorkerView } from "../../schema/generated/output/run.js";
import { table } from "./table.js";

const MAX_NAMED = 3;

function stagesOf(workers: readonly WorkerView[]): WorkerView[][] {
  const waitsFor = new Map(workers.map(({ id, dependsOn }) => [id, dependsOn]));
  const depths = new Map<string, number>();
  const depthOf = (id: string): number =>
    getOrAdd(depths, id, () => 1 + Math.max(-1, ...(waitsFor.get(id) ?? []).map(depthOf)));
  const stages = new Map<number, WorkerView[]>();
  for (const worker of workers) append(stages, depthOf(worker.id), worker);
  return [...stages].sort(([a], [b]) => a - b).map(([, stage]) => stage);
}

export function abbreviatedList(names: readonly string[], most = MAX_NAMED): string {
  return names.length > most + 1
    ? `${names.slice(0, most).join(", ")} and ${names.length - most} more`
    : names.join(", ");
}

function branchOf(index: number, length: number): string {
  if (length === 1) return "──";
  return index === 0 ? "┬─" : index === length - 1 ? "└─" : "├─";
}

/** `labelOf` gives each worker a last column, such as its status, which may be coloured. */
export function graphLines({ workers }: Pick<RunView, "workers">, labelOf?: (worker: WorkerView) => string): string[] {
  const stages = stagesOf(workers);
  const unitCount = new Set(workers.flatMap(({ units }) => units)).size;
  let above = 0;
  const rows = stages.flatMap((stage, depth) => {
    const drawn = stage.map((worker, index) => {
      const { id, archetype, units, dependsOn } = worker;
      const number = (index === 0 ? String(depth + 1) : "").padStart(String(stages.length).length);
      const where =
        units.length > MAX_NAMED && units.length === unitCount ? `all ${unitCount} units` : abbreviatedList(units);
      const after =
        dependsOn.length > MAX_NAMED && dependsOn.length === above ? "all above" : abbreviatedList(dependsOn);
      const cells = [`${number} ${branchOf(index, stage.length)} ${id}`, archetype, where, after && `after ${after}`];
      return labelOf ? [...cells, labelOf(worker)] : cells;
    });
    above += stage.length;
    return drawn;
  });
  return table(rows, "  ");
}
