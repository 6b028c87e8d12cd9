/** An agent's turn at an item, from its worktree to the route that it chooses. */
import path from "node:path";
import type { Attempt, Need, WorkerRecord } from "../../schema/generated/run.js";
import { toContextsError } from "../base/error.js";
import { readIfPresent } from "../base/files.js";
import { shortCommit } from "../base/words.js";
import { readLockText } from "../disk/project.js";
import { readPatches, slugIn } from "../github/thread.js";
import { LOCK_NAME } from "../lock/lock.js";
import { askAgent } from "../run/ask.js";
import { deskOf, setUpDesk } from "../run/desk.js";
import { decisionOn } from "../run/engine/needs.js";
import { noteInterruption } from "../run/engine/resume.js";
import { hasRun, now, openRun, type Run, saveRun, whileChanging } from "../run/records.js";
import { beginAttempt, type Shift } from "../run/shift.js";
import { ITSELF } from "../run/site.js";
import { fetchCommit } from "./base.js";
import { environmentFor } from "./environment.js";
import type { Case, Office } from "./office.js";
import { asksOf, promptFor } from "./prompt.js";
import { CHOICE_SCHEMA, readChoice } from "./result.js";
import { type Ending, follow } from "./routes.js";
import { clearDesks, handOver, seal, startRun } from "./runs.js";
import { move, showState } from "./state.js";

interface Start {
  readonly commit: string;
  readonly patches: readonly string[];
}

/** An item that ends the inbox each time must not do so for ever. */
const MOST_ATTEMPTS = 3;

/** A pull request of another repo is given as its patch alone. */
async function startOf({ home, base, github, session }: Office, { thread: { id, pull } }: Case): Promise<Start> {
  const head = pull && slugIn(id) === base.slug && /^[\da-f]{40,64}$/.test(pull.head) ? pull.head : undefined;
  const commit = (head && (await fetchCommit(home, head, session))) || base.commit;
  return { commit, patches: pull ? await readPatches(github, id) : [] };
}

async function askAbout(office: Office, shift: Shift, found: Case, { commit, patches }: Start): Promise<Ending> {
  const { base, services } = office;
  const { run, terms } = shift;
  const worker = run.record.workers[0] as WorkerRecord;
  const attempt = worker.attempts.at(-1) as Attempt;
  const desk = deskOf(run, terms, worker.units, attempt);
  // A pull request's own lock would have us fetch whatever it names, with the user's logins.
  const furnish: Shift["furnish"] = async (_, worktree) => {
    const isSame = readIfPresent(path.join(worktree, LOCK_NAME)) === readLockText(base.project);
    if (isSame) await services.furnish(base.project.root, worktree);
  };
  await setUpDesk({ ...shift, furnish }, desk, new Map([[ITSELF, commit]]), attempt);
  const query = [found.thread.title, ...asksOf(found).map(({ text }) => text)].join(" ").slice(0, 1000);
  const given = new Set(terms.units.flatMap(({ contract }) => contract.read.map((entry) => entry.path)));
  const nodes = (await services.search(base.project.root, query)).flatMap(({ file, text }) =>
    given.has(file) ? [] : text,
  );
  const prompt = promptFor(terms, worker, found, { patches, nodes, isCheckedOut: commit !== base.commit });
  const reply = await askAgent(shift, worker, { attempt, cwd: desk.cwd, prompt, schema: CHOICE_SCHEMA });
  if (reply.failure === "cancelled") return { need: { kind: "failed", reason: "its run was cancelled" } };
  if (reply.failure) return { need: { kind: "failed", reason: `its agent failed: ${reply.failure}` } };
  const choice = readChoice(reply);
  if ("problem" in choice) return { need: { kind: "malformed", reason: choice.problem } };
  found.item.route = choice.route;
  const ending = await follow(office, choice, desk.cwd);
  if (ending.isWithheld) return ending;
  worker.result = choice.result;
  found.item.summary = choice.result.summary;
  return ending;
}

function failureOf(thrown: unknown): Pick<Need, "kind" | "reason" | "details"> {
  const { message, hint } = toContextsError(thrown);
  return { kind: "failed", reason: message, details: hint ? [hint] : [] };
}

async function work(office: Office, run: Run, found: Case, start: Start): Promise<Ending> {
  const { base, services, signal, dryRun } = office;
  const { record } = run;
  noteInterruption(run);
  await clearDesks(office, run);
  const terms = await seal(office, run, found);
  const worker = record.workers[0] as WorkerRecord;
  if (worker.attempts.filter(({ failure }) => failure !== "cancelled").length >= MOST_ATTEMPTS) {
    return { need: { kind: "failed", reason: `its agent was interrupted ${MOST_ATTEMPTS} times` } };
  }
  const [attempt, since] = [beginAttempt(worker), Date.now()];
  Object.assign(record, { status: "running", needsHuman: [] });
  worker.status = "running";
  saveRun(run);
  const how = { runner: base.runner.name, env: environmentFor(base.runner, base.settings.env, run.folder) };
  const ending = await services
    .inShift(run, terms, how, (shift) => askAbout(office, shift, found, start))
    .catch((thrown: unknown): Ending => ({ need: failureOf(thrown) }));
  attempt.endedAt ??= now();
  worker.status = ending.need ? "blocked" : "done";
  record.status = signal.aborted && ending.need ? "cancelled" : "done";
  record.elapsedMs = (record.elapsedMs ?? 0) + Date.now() - since;
  if (dryRun || found.item.route !== "write") await clearDesks(office, run);
  saveRun(run);
  return ending;
}

export async function runJob(office: Office, found: Case): Promise<void> {
  const { home, dryRun, signal } = office;
  const { thread, item } = found;
  // The requests have been deleted.
  if (asksOf(found).length === 0) return move(item, "done");
  const earlier = item.run && hasRun(home, item.run) ? openRun(home, item.run).record : undefined;
  const commit = thread.pull?.isFork ? thread.pull.head : undefined;
  const need = `fork-${commit?.slice(0, 12)}`;
  const isApproved = earlier && decisionOn(earlier, need) === "approved" && item.seen?.includes(`push-${commit}`);
  if (commit && !isApproved) {
    if (!dryRun) item.run = await startRun(office, found);
    item.seen = [...(item.seen ?? []).filter((key) => !key.startsWith("push-")), `push-${commit}`];
    const reason = `it comes from a fork, so an agent starts only once the commit ${shortCommit(commit)} is approved`;
    return handOver(office, found, { reason, details: [commit], question: { need, kind: "fork", commit } });
  }

  const start = await startOf(office, found);
  const run = earlier && !dryRun ? earlier.id : await startRun(office, found);
  move(item, "wip", { run, route: undefined });
  office.save();
  await showState(office, found);
  office.session.onProgress?.({ kind: "step", message: `${thread.id}: started the run \`${run}\`` });
  const ending = await whileChanging(home, run, (held) => work(office, held, found, start));
  if (ending.outgoing) item.outgoing = ending.outgoing;
  else if (!ending.need) move(item, "done");
  // If the inbox itself was stopped, the item stays `wip` for its next start.
  else if (!signal.aborted) await handOver(office, found, ending.need);
}
