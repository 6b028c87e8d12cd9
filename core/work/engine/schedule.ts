/** Decides what may start. It reads only the plan and the record, so a resumed run decides the same. */
import type { GateRecord, RunRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { memoizeOn } from "../../base/memoize.js";
import { append, getOrAdd } from "../../base/records.js";
import { type ApprovedPlan, repositoriesOf, repositoriesWithDependencies } from "../plan/approved-plan.js";
import { isBuilder, isReviewer, isWriter } from "../records/roles.js";
import { type GateItem, hasCommand } from "./run-gate.js";

export type ScheduledItem = { readonly state: WorkerRecord; readonly gate?: undefined } | GateItem;

export interface ActiveItem {
  readonly item: ScheduledItem;
  /** False once a worker's agent has ended, and only our own checking and merging are left. */
  hasSlot: boolean;
}

type Readiness = "ready" | "waits" | "never";

const unitsOfItem = (item: ScheduledItem): readonly string[] => (item.gate ? item.gate.units : item.state.units);
const setOf = memoizeOn((units: readonly string[]) => new Set(units));
const overlap = (a: readonly string[], b: readonly string[]): boolean => a.some((one) => setOf(b).has(one));
const isOpen = ({ status }: ScheduledItem["state"]): boolean => status === "pending" || status === "running";
const hasFailed = ({ status }: ScheduledItem["state"]): boolean => ["blocked", "failed", "skipped"].includes(status);

function commandGatesOf({ plan }: ApprovedPlan, record: RunRecord): GateItem[] {
  const states = new Map(record.gates.map((state) => [state.id, state]));
  return plan.gates.filter(hasCommand).map((gate) => ({ gate, state: states.get(gate.id) as GateRecord }));
}

/** The builders that gates and reviewers wait for. A builder that itself waits for a reviewer is left out. */
function awaitedBuilders(workers: ReadonlyMap<string, WorkerRecord>): WorkerRecord[] {
  const known = new Map<WorkerRecord, boolean>();
  const waitsForReviewer = (worker: WorkerRecord): boolean =>
    getOrAdd(known, worker, () =>
      worker.dependsOn.some((id) => {
        const other = workers.get(id) as WorkerRecord;
        return isOpen(other) && (isReviewer(other) || waitsForReviewer(other));
      }),
    );
  return [...workers.values()].filter((worker) => isBuilder(worker) && !waitsForReviewer(worker));
}

function assess(approvedPlan: ApprovedPlan, record: RunRecord): [ScheduledItem, Readiness][] {
  const workers = new Map(record.workers.map((worker) => [worker.id, worker]));
  const gates = commandGatesOf(approvedPlan, record);
  const builders = awaitedBuilders(workers);
  const unbuilt = builders.filter(isOpen);
  const unbuiltUnits = unbuilt.flatMap(({ units }) => units);
  const changing = repositoriesOf(approvedPlan, unbuiltUnits);

  function ofWorker(worker: WorkerRecord): Readiness {
    const before: ScheduledItem["state"][] = worker.dependsOn.map((id) => workers.get(id) as WorkerRecord);
    if (isReviewer(worker)) {
      const checks = gates.filter(({ gate }) => overlap(gate.units, worker.units));
      before.push(
        ...unbuilt.filter(({ units }) => overlap(units, worker.units)),
        ...checks.flatMap(({ gate, state }) => (gate.gateType === "blocking" || isOpen(state) ? state : [])),
      );
    }
    return before.some(hasFailed) ? "never" : before.some(isOpen) ? "waits" : "ready";
  }
  function ofGate({ gate: { units } }: GateItem): Readiness {
    if (builders.some((builder) => hasFailed(builder) && overlap(builder.units, units))) return "never";
    const needed = repositoriesWithDependencies(approvedPlan, units);
    return needed.some((repository) => changing.includes(repository)) ? "waits" : "ready";
  }
  return [...gates, ...record.workers.map((state): ScheduledItem => ({ state }))]
    .filter(({ state }) => state.status === "pending")
    .map((item) => [item, item.gate ? ofGate(item) : ofWorker(item.state)]);
}

/** Those with the longest chain of workers behind them first; then those of the repository with the most to do. */
function byUrgency(approvedPlan: ApprovedPlan, record: RunRecord, ready: readonly ScheduledItem[]): ScheduledItem[] {
  const dependents = new Map<string, string[]>();
  for (const { id, dependsOn } of record.workers) for (const other of dependsOn) append(dependents, other, id);
  const chains = new Map<string, number>();
  const chainOf = (id: string): number =>
    getOrAdd(chains, id, () => 1 + Math.max(0, ...(dependents.get(id) ?? []).map(chainOf)));
  const repositoryOf = new Map(approvedPlan.units.map(({ id, repository }) => [id, repository]));
  const queues = new Map<unknown, ScheduledItem[]>();
  for (const item of ready) append(queues, repositoryOf.get(unitsOfItem(item)[0] ?? ""), item);
  return [...queues.values()]
    .flatMap((queue) => queue.map((item, index) => ({ item, behind: queue.length - index })))
    .sort((a, b) => chainOf(b.item.state.id) - chainOf(a.item.state.id) || b.behind - a.behind)
    .map(({ item }) => item);
}

/** Marks as skipped what can no longer run, and returns what is ready, the most urgent first. */
export function readyItems(approvedPlan: ApprovedPlan, record: RunRecord): ScheduledItem[] {
  const assessed = assess(approvedPlan, record);
  const lost = assessed.filter(([, readiness]) => readiness === "never");
  for (const [{ state }] of lost) state.status = "skipped";
  if (lost.length > 0) return readyItems(approvedPlan, record);
  const ready = assessed.flatMap(([item, readiness]) => (readiness === "ready" ? item : []));
  return byUrgency(approvedPlan, record, ready);
}

/** Two gates of a unit could add two fixers at once, and a writer should see the work that is about to be merged. */
function clashes(item: ScheduledItem, { item: other, hasSlot }: ActiveItem): boolean {
  if (!overlap(unitsOfItem(item), unitsOfItem(other))) return false;
  return item.gate ? other.gate !== undefined : !hasSlot && isWriter(item.state);
}

export function canStart(approvedPlan: ApprovedPlan, item: ScheduledItem, active: readonly ActiveItem[]): boolean {
  const { maxWorkers, maxPerRepository } = approvedPlan.settings;
  const busy = active.filter(({ hasSlot }) => hasSlot);
  if (busy.length >= maxWorkers || active.some((other) => other.item.state === item.state || clashes(item, other))) {
    return false;
  }
  const taken = busy.flatMap((other) => repositoriesOf(approvedPlan, unitsOfItem(other.item)));
  return repositoriesOf(approvedPlan, unitsOfItem(item)).every(
    (repository) => taken.filter((other) => other === repository).length < maxPerRepository,
  );
}
