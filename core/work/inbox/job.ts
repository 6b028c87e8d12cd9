/** An agent's turn at an item, from its worktree to the route that it chooses. */
import path from "node:path";
import type { Attempt, WorkerRecord } from "../../../schema/generated/run.js";
import { toContextsError } from "../../base/error.js";
import { readIfPresent } from "../../base/files.js";
import { shortCommit } from "../../base/words.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { readLockText } from "../../install/disk/project.js";
import { readPatches, slugIn } from "../../sources/github/thread.js";
import { runAgent } from "../agents/run-agent.js";
import { markInterrupted } from "../engine/resume.js";
import { decisionOn } from "../execution/needs.js";
import { beginAttempt, type RunContext } from "../execution/run-context.js";
import { withRunContext } from "../execution/with-run-context.js";
import { hasRun, nowIso, openRun, type Run, saveRun, withRunLock } from "../records/run-record.js";
import { markRunning, markStopped } from "../records/status.js";
import { PROJECT_REPO_ID } from "../workspace/workspace.js";
import { attemptWorktreesOf, createAttemptWorktrees } from "../worktrees/attempt-worktrees.js";
import { fetchCommit } from "./base-worktree.js";
import { agentEnvironment } from "./environment.js";
import type { InboxContext, ItemWithThread } from "./inbox-context.js";
import { setItemState, syncStateLabel } from "./item-state.js";
import { inboxPrompt, requestsOf } from "./prompt.js";
import { ROUTE_CHOICE_SCHEMA, readRouteChoice } from "./route-choice.js";
import { followRoute, type RouteOutcome } from "./routes.js";
import { approveInboxRun, escalate, removeRunWorktrees, startInboxRun } from "./runs.js";

interface Start {
  readonly commit: string;
  readonly patches: readonly string[];
}

/** An item that ends the inbox each time must not do so for ever. */
const MOST_ATTEMPTS = 3;

/** A pull request of another repo is given as its patch alone. */
async function startOf(
  { storage, base, github, session }: InboxContext,
  { thread: { id, pull } }: ItemWithThread,
): Promise<Start> {
  const head = pull && slugIn(id) === base.slug && /^[\da-f]{40,64}$/.test(pull.head) ? pull.head : undefined;
  const commit = (head && (await fetchCommit(storage, head, session))) || base.commit;
  return { commit, patches: pull ? await readPatches(github, id) : [] };
}

async function askAbout(
  inboxContext: InboxContext,
  runContext: RunContext,
  found: ItemWithThread,
  { commit, patches }: Start,
): Promise<RouteOutcome> {
  const { base, services, session } = inboxContext;
  const { run, approvedPlan } = runContext;
  const worker = run.record.workers[0] as WorkerRecord;
  const attempt = worker.attempts.at(-1) as Attempt;
  const attemptWorktrees = attemptWorktreesOf(run, approvedPlan, worker.units, attempt);
  // A pull request's own lock would have us fetch whatever it names, with the user's logins.
  const installContext: RunContext["installContext"] = async (_, worktree) => {
    const isSame = readIfPresent(path.join(worktree, LOCK_NAME)) === readLockText(base.project);
    if (isSame) await runContext.installContext(base.project.root, worktree);
  };
  await createAttemptWorktrees(
    { ...runContext, installContext },
    attemptWorktrees,
    new Map([[PROJECT_REPO_ID, commit]]),
    attempt,
  );
  const query = [found.thread.title, ...requestsOf(found).map(({ text }) => text)].join(" ").slice(0, 1000);
  const given = new Set(approvedPlan.units.flatMap(({ contract }) => contract.read.map((entry) => entry.path)));
  const matches = await services.context({ ...session, cwd: base.project.root, query });
  const nodes = matches.nodes.flatMap(({ file, text }) => (given.has(file) ? [] : text));
  const prompt = inboxPrompt(approvedPlan, worker, found, { patches, nodes, isCheckedOut: commit !== base.commit });
  const reply = await runAgent(runContext, worker, {
    attempt,
    cwd: attemptWorktrees.cwd,
    prompt,
    schema: ROUTE_CHOICE_SCHEMA,
  });
  if (reply.failure === "cancelled") return { need: { kind: "failed", reason: "its run was cancelled" } };
  if (reply.failure) return { need: { kind: "failed", reason: `its agent failed: ${reply.failure}` } };
  const choice = readRouteChoice(reply);
  if ("problem" in choice) return { need: { kind: "malformed", reason: choice.problem } };
  found.item.route = choice.route;
  const ending = await followRoute(inboxContext, choice, attemptWorktrees.cwd);
  if (ending.isWithheld) return ending;
  worker.result = choice.result;
  found.item.summary = choice.result.summary;
  return ending;
}

function failureOf(thrown: unknown): RouteOutcome {
  const { message, hint } = toContextsError(thrown);
  return { need: { kind: "failed", reason: message, details: hint ? [hint] : [] } };
}

async function work(inboxContext: InboxContext, run: Run, found: ItemWithThread, start: Start): Promise<RouteOutcome> {
  const { base, services, session, signal, dryRun } = inboxContext;
  const { record } = run;
  markInterrupted(run);
  await removeRunWorktrees(inboxContext, run);
  const approvedPlan = await approveInboxRun(inboxContext, run, found);
  const worker = record.workers[0] as WorkerRecord;
  if (worker.attempts.filter(({ failure }) => failure !== "cancelled").length >= MOST_ATTEMPTS) {
    return { need: { kind: "failed", reason: `its agent was interrupted ${MOST_ATTEMPTS} times` } };
  }
  const [attempt, since] = [beginAttempt(worker), Date.now()];
  markRunning(run);
  worker.status = "running";
  saveRun(run);
  const env = agentEnvironment(base.runner, base.settings.env, run.folder);
  const options = { ...session, install: services.install, runner: base.runner.name, env, signal };
  const ask = (runContext: RunContext): Promise<RouteOutcome> => askAbout(inboxContext, runContext, found, start);
  const ending = await withRunContext(run, approvedPlan, options, ask).catch(failureOf);
  attempt.endedAt ??= nowIso();
  worker.status = ending.need ? "blocked" : "done";
  markStopped(run, { cancelled: signal.aborted && ending.need !== undefined });
  record.elapsedMs = (record.elapsedMs ?? 0) + Date.now() - since;
  if (dryRun || found.item.route !== "write") await removeRunWorktrees(inboxContext, run);
  saveRun(run);
  return ending;
}

export async function runJob(inboxContext: InboxContext, found: ItemWithThread): Promise<void> {
  const { storage, dryRun, signal } = inboxContext;
  const { thread, item } = found;
  // The requests have been deleted.
  if (requestsOf(found).length === 0) return setItemState(item, "done");
  const earlier = item.run && hasRun(storage, item.run) ? openRun(storage, item.run).record : undefined;
  const commit = thread.pull?.isFork ? thread.pull.head : undefined;
  const need = `fork-${commit?.slice(0, 12)}`;
  const isApproved = earlier && decisionOn(earlier, need) === "approved" && item.seen?.includes(`push-${commit}`);
  if (commit && !isApproved) {
    if (!dryRun) item.run = await startInboxRun(inboxContext, found);
    item.seen = [...(item.seen ?? []).filter((key) => !key.startsWith("push-")), `push-${commit}`];
    const reason = `it comes from a fork, so an agent starts only once the commit ${shortCommit(commit)} is approved`;
    return escalate(inboxContext, found, { reason, details: [commit], question: { need, kind: "fork", commit } });
  }

  const start = await startOf(inboxContext, found);
  const run = earlier && !dryRun ? earlier.id : await startInboxRun(inboxContext, found);
  setItemState(item, "wip", { run, route: undefined });
  inboxContext.save();
  await syncStateLabel(inboxContext, found);
  inboxContext.session.onProgress?.({ kind: "step", message: `${thread.id}: started the run \`${run}\`` });
  const ending = await withRunLock(storage, run, (held) => work(inboxContext, held, found, start));
  if (ending.outgoing) item.outgoing = ending.outgoing;
  else if (!ending.need) setItemState(item, "done");
  // If the inbox itself was stopped, the item stays `wip` for its next start.
  else if (!signal.aborted) await escalate(inboxContext, found, ending.need);
}
