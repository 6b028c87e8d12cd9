/** Why a run, a worker or a gate is as it is. All of it is worked out from the record. */
import type { GateView, RunView, Standing, WorkerView } from "../../../schema/generated/output/run.js";
import type { RunExplanation } from "../../../schema/generated/output/runs.js";
import type { Attempt } from "../../../schema/generated/run.js";
import { firstLine } from "../../base/one-line.js";
import { count, quoteAll } from "../../base/words.js";
import { isQuestion } from "../execution/needs.js";
import { isBuilder, isReviewer } from "../records/roles.js";

type Part = WorkerView | GateView;

const isWorker = (part: Part): part is WorkerView => "archetype" in part;
const isLost = ({ status }: Part): boolean => status === "blocked" || status === "failed" || status === "skipped";
const isOpen = ({ status }: Part): boolean => status === "pending" || status === "running";
const namesOf = (parts: readonly Part[]): string => quoteAll(parts.map(({ id }) => id));

function whyAdded({ gates }: RunView, { archetype, parent }: WorkerView): string {
  if (archetype === "verifier") return `to challenge the blocking findings of \`${parent}\``;
  if (archetype === "resolver") return "to resolve a conflict with the base";
  if (archetype !== "fixer") return `because \`${parent}\` proposed it, in scope and with no new risk`;
  const isGate = gates.some(({ id }) => id === parent);
  return isGate ? `because the gate \`${parent}\` failed` : `because \`${parent}\` found faults`;
}

/** What must end well before it can start. */
function prerequisitesOf({ workers, gates }: RunView, part: Part): Part[] {
  const shares = ({ units = [] }: Part): boolean => units.some((unit) => part.units?.includes(unit));
  if (!isWorker(part)) {
    return workers.filter((one) => (part.command ? isBuilder(one) && shares(one) : one.id === part.worker));
  }
  const checks = gates.filter((one) => isReviewer(part) && one.command && one.gateType === "blocking" && shares(one));
  return [...workers.filter(({ id }) => part.dependsOn.includes(id)), ...checks];
}

/** The failures at the far end of the chain that it was skipped for. */
function whySkipped(view: RunView, part: Part): string {
  const chain = new Set([part]);
  for (const link of chain) {
    if (link.status === "skipped") for (const other of prerequisitesOf(view, link).filter(isLost)) chain.add(other);
  }
  const causes = [...chain].filter(({ status }) => status !== "skipped");
  const named = causes.map(({ id, status }) => `\`${id}\` ${status === "blocked" ? "is blocked" : "failed"}`);
  return `\`${part.id}\` was skipped${named.length > 0 ? ` because ${named.join(" and ")}` : ""}`;
}

function whyAgain({ workers, decisions }: RunView, part: Part, before: Attempt, after: Attempt): string {
  if (before.failure) return `attempt ${part.attempts.indexOf(before) + 1} ended badly: ${firstLine(before.failure)}`;
  const isBetween = (at = ""): boolean => at >= before.startedAt && at <= after.startedAt;
  const denial = decisions.find(({ worker, answer, at }) => worker === part.id && answer === "denied" && isBetween(at));
  if (denial) return `its work was denied by ${denial.by}`;
  const meanwhile = workers.filter((one) => one !== part && one.attempts.some(({ endedAt }) => isBetween(endedAt)));
  const fixers = meanwhile.filter(({ parent, archetype }) => parent === part.id && archetype === "fixer");
  if (fixers.length > 0) return `the faults that it had found went to ${namesOf(fixers)}`;
  const changers = meanwhile.filter(({ changed }) => changed.length > 0);
  if (changers.length === 0) return "the branch had moved, or was being checked for shipping";
  return `files in its scope had changed (${namesOf(changers)} ended meanwhile)`;
}

function repeatsOf(view: RunView, part: Part): string[] {
  return part.attempts.slice(1).map((attempt, index) => {
    const cause = whyAgain(view, part, part.attempts[index] as Attempt, attempt);
    return `\`${part.id}\` ran again because ${cause}`;
  });
}

function stateOfRun({ status, kind, item, approval, unverified, needsHuman, workers, gates }: RunView): string {
  if (kind === "task" && status === "running") return "It is a task, and open until it is completed or dropped";
  if (kind === "task" && status === "cancelled") return "It is a task, and was dropped";
  if (item && status === "cancelled") return `It was cancelled; a new request on \`${item}\` starts a new run`;
  if (unverified.length > 0) return `It cannot be approved, because nothing verifies ${quoteAll(unverified)}`;
  const hasRun = workers.some(({ attempts }) => attempts.length > 0);
  const running = [...workers, ...gates.filter(({ worker }) => !worker)].filter((one) => one.status === "running");
  const open = count(needsHuman.length, "thing");
  const states: Record<Standing, string> = {
    waiting: hasRun
      ? "Its plan or a runner's script was edited, so it needs approval again"
      : "Its plan, as it stands, has not been approved",
    approved: `Its plan was approved by ${approval?.by}, and waits to be run`,
    denied: `Its plan was denied by ${approval?.by}`,
    running: `It is running${running.length > 0 ? ` ${namesOf(running)}` : ""}`,
    interrupted: "Its process died; finished workers will not be repeated",
    needsHuman:
      needsHuman.length > 0
        ? `It stopped at ${open} that only a person can settle`
        : "Its questions have been answered",
    cancelled: "It was cancelled; finished workers will not be repeated",
    done: "Every worker is done, and every blocking gate has passed",
    shipped: "It has been shipped",
  };
  return states[status];
}

export function nextCommands({ id, kind, item, status, needsHuman, repositories, unverified }: RunView): string[] {
  const [approve, run, clean] = [`contexts approve ${id}`, `contexts run ${id}`, `contexts runs clean ${id}`];
  const answers = needsHuman.filter(isQuestion).map((need) => `${approve} ${need.id}`);
  if (item) return [...answers, "contexts inbox status"];
  if (status === "shipped" || status === "denied") return [clean];
  if (kind === "task") return [status === "cancelled" ? clean : `contexts task complete ${id}`];
  if (status === "running") return [];
  if (status === "waiting") return unverified.length > 0 ? [] : [approve, run];
  if (status === "done") return [repositories.some(({ start, tip }) => start !== tip) ? `contexts ship ${id}` : clean];
  return [...answers, run];
}

export function explainRun(view: RunView): RunExplanation {
  const { id, status, workers, gates, needsHuman } = view;
  const parts = [...workers, ...gates.filter(({ worker }) => !worker)];
  const course = [
    ...workers.filter(({ parent }) => parent).map((worker) => `\`${worker.id}\` was added ${whyAdded(view, worker)}`),
    ...parts.flatMap((part) => repeatsOf(view, part)),
    ...parts.filter((part) => part.status === "skipped").map((part) => whySkipped(view, part)),
    stateOfRun(view),
  ];
  return { id, status, shape: view.reasons, course, needsHuman, next: nextCommands(view) };
}

function describePart(view: RunView, part: Part): string[] {
  if (!isWorker(part)) {
    const decider = part.command ?? part.worker;
    const who = decider ? `\`${decider}\`` : "A person";
    return [`It is a ${part.gateType} gate: ${part.criterion}`, `${who} decides it`];
  }
  const origin = part.parent ? `was added ${whyAdded(view, part)}` : "is in the plan";
  const after = part.dependsOn.length > 0 ? `, after ${quoteAll(part.dependsOn)}` : "";
  const role = `It ${origin}, as the ${part.archetype} of ${quoteAll(part.units)}${after}`;
  return part.objective ? [role, part.objective] : [role];
}

export function explainWorkerOrGate(view: RunView, part: Part): RunExplanation {
  const awaited = part.status === "pending" ? prerequisitesOf(view, part).filter(isOpen) : [];
  const added = view.workers.filter(({ parent }) => parent === part.id);
  const said = isWorker(part) ? part.result && `It reported: ${part.result.summary}` : part.evidence;
  const failure = part.attempts.at(-1)?.failure;
  const course = [
    ...(added.length > 0 ? [`It brought in ${namesOf(added)}`] : []),
    ...repeatsOf(view, part),
    ...(part.status === "skipped" ? [whySkipped(view, part)] : []),
    ...(failure && part.status === "pending" ? [`Its last attempt ended badly: ${firstLine(failure)}`] : []),
    ...(awaited.length > 0 ? [`It waits for ${namesOf(awaited)}`] : []),
    ...(said ? [said] : []),
  ];
  const { id: name, status } = part;
  const needsHuman = view.needsHuman.filter(({ worker, gate }) => worker === name || gate === name);
  return { id: view.id, name, status, shape: describePart(view, part), course, needsHuman, next: nextCommands(view) };
}
