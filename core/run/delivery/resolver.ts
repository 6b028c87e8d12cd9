/** Has an agent resolve a conflict between a run's work and its base. No branch moves. */
import type { Attempt, WorkerRecord } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import { changesBetween } from "../../contract/check/changes.js";
import { gitLine } from "../../git/literal.js";
import { commitIn, type Merge, snapshotTree } from "../../git/trees.js";
import { resetTo } from "../../git/worktrees.js";
import { codeSpan } from "../../markdown/inline.js";
import { askAgent } from "../ask.js";
import { messageOf } from "../commit-message.js";
import { clearDesk, type Desk, deskOf, type Seat, setUpDesk, tipsAt } from "../desk.js";
import { hire } from "../engine/hire.js";
import { promptFor, section, storyFor } from "../prompt.js";
import { now, saveRun } from "../records.js";
import { readResult } from "../result.js";
import { changedScripts } from "../scripts.js";
import { announce, beginAttempt, type Shift } from "../shift.js";
import { stopIfCancelled } from "./gates.js";
import { withNewMarkers } from "./markers.js";
import { type Parcel, writingUnits } from "./parcel.js";

type Resolution = { readonly commit: string } | { readonly failure: string };

function briefing({ base, work, onto }: Parcel, { conflicts }: Merge): string[] {
  return section("Conflicts", [
    `${codeSpan(base.name)} (${onto}) comes first between the markers, and the run's work (${work}) second. Leave no marker, and change only these files, named from the top of the repository:`,
    conflicts.map((file) => `- ${codeSpan(file)}`).join("\n"),
  ]);
}

async function attempt(
  shift: Shift,
  worker: WorkerRecord,
  desk: Desk,
  parcel: Parcel,
  merge: Merge,
): Promise<Resolution> {
  const { run, terms } = shift;
  const { origin, repository, base, entry, work, onto } = parcel;
  const sides = [work, onto];
  const current = worker.attempts.at(-1) as Attempt;
  const { worktree } = desk.seats.find((seat) => seat.repository === repository) as Seat;
  // `setup` could not read a file with markers, so those come after it.
  await setUpDesk(shift, desk, new Map([...(await tipsAt(run, desk)), [repository.id, work]]), current);
  const conflicted = await gitLine(origin, ["commit-tree", "-p", work, "-p", onto, "-m", "Conflicts", merge.tree]);
  await resetTo(worktree, conflicted);

  const prompt = promptFor(terms, worker, [...storyFor(run.record, worker), ...briefing(parcel, merge)]);
  const { failure, answer } = await askAgent(shift, worker, { attempt: current, cwd: desk.cwd, prompt });
  if (failure) return { failure };
  const read = readResult(answer, worker.archetype);
  if ("problem" in read) return { failure: read.problem };
  worker.result = read.result;
  if (read.result.status === "blocked") return { failure: read.result.summary };

  const tree = await snapshotTree(worktree);
  const changes = await changesBetween({ ...origin, prefix: "." }, merge.tree, tree);
  const strays = changes.flatMap(({ path }) => (merge.conflicts.includes(path) ? [] : path));
  if (strays.length > 0) return { failure: `it also changed ${quoteAll(strays)}` };
  const marked = await withNewMarkers(origin, { tree, sides }, merge.conflicts);
  if (marked.length > 0) return { failure: `it left conflict markers in ${quoteAll(marked)}` };
  const message = await messageOf(run, `Merge ${base.name} into ${entry.branch}`);
  const commit = await commitIn(origin, { tree, parents: sides, message });
  worker.work = [{ repository: repository.id, start: work, commit, changed: changes.map(({ path }) => path) }];
  return { commit };
}

function failureOf(error: unknown): Resolution {
  if (error instanceof ContextsError) return { failure: error.message };
  throw error;
}

async function send(shift: Shift, parcel: Parcel, merge: Merge): Promise<Resolution> {
  const { run, terms } = shift;
  const { origin, repository, work, onto } = parcel;
  const marked = await withNewMarkers(origin, { tree: merge.tree, sides: [work, onto] }, merge.conflicts);
  const unmarked = merge.conflicts.filter((file) => !marked.includes(file));
  if (unmarked.length > 0) return { failure: `the conflict in ${quoteAll(unmarked)} is not one between lines` };
  const scripts = changedScripts(terms);
  if (scripts.length > 0) return { failure: `${quoteAll(scripts)} changed after the plan was approved` };
  shift.runner();

  const units = writingUnits(run, terms, repository).map(({ id }) => id);
  const authors = run.record.workers.filter((one) =>
    one.work.some((its) => its.merged && its.repository === repository.id),
  );
  const parent = authors.at(-1) ?? (run.record.workers[0] as WorkerRecord);
  const worker = hire(shift, { id: "resolver", archetype: "resolver", units, dependsOn: [] }, parent.id);
  const current = beginAttempt(worker);
  const desk = deskOf(run, terms, units, current);
  worker.status = "running";
  saveRun(run);
  announce(shift, `${worker.id}: resolving ${quoteAll(merge.conflicts)}`);
  const resolution = await attempt(shift, worker, desk, parcel, merge).catch(failureOf);
  current.endedAt ??= now();
  current.failure = "failure" in resolution ? resolution.failure : undefined;
  worker.status = "failure" in resolution ? "blocked" : "done";
  for (const note of await clearDesk(desk)) announce(shift, note);
  return resolution;
}

/** The commit has the work and the base as its parents. */
export async function resolveConflict(shift: Shift, parcel: Parcel, merge: Merge): Promise<Resolution> {
  const resolution = await send(shift, parcel, merge).catch(failureOf);
  stopIfCancelled(shift);
  return resolution;
}
