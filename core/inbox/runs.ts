/** Each request has a run, with one worker that only reads. It holds the logs, the cost and the questions. */
import fs from "node:fs";
import type { InboxQuestion } from "../../schema/generated/inbox-ledger.js";
import type { Need, RunRecord } from "../../schema/generated/run.js";
import { ifPossible } from "../base/files.js";
import { slugOf } from "../base/words.js";
import { placeOf } from "../github/thread.js";
import { readAgent } from "../manifest/agents.js";
import { sign } from "../run/approval.js";
import { clearDesk, deskOf, desksOf } from "../run/desk.js";
import { writeDraft } from "../run/plan-file.js";
import { freeRunId, hasRun, newRun, type Run, saveRun, whileChanging } from "../run/records.js";
import { ITSELF } from "../run/site.js";
import { deriveTerms, readTerms, type Terms } from "../run/terms.js";
import type { Case, Office } from "./office.js";
import { specOf } from "./prompt.js";
import { move } from "./state.js";

/** The id of the worker, of its unit, and of the manifest's agent whose settings it takes. */
const WORKER = "inbox";

/** The terms of the default branch as it is now, signed by whoever asked. */
export async function seal({ base: { site }, session }: Office, run: Run, found: Case): Promise<Terms> {
  const { charter } = await site.groundsOf({ id: ITSELF, path: ".", dependsOn: [], context: [] });
  const own = charter.agents.find(({ id }) => id === WORKER) ?? { ...readAgent({}), id: WORKER, owners: [] };
  const agent = { ...own, archetype: "researcher" as const };
  const unit = { id: WORKER, kind: "repository" as const, repository: ITSELF, agent, hints: [], dependsOn: [] };
  const workers = [{ id: WORKER, archetype: agent.archetype, units: [WORKER], dependsOn: [] }];
  const title = `Answer ${found.thread.id}`;
  const plan = { version: 1, title, route: "task", complexity: "simple", workers, gates: [] } satisfies Terms["plan"];
  const derived = await deriveTerms({ ...site, units: [unit] }, { plan, spec: specOf(found) }, session);
  // Those scripts are in the default branch's worktree, which is gone by the time that someone looks at the run.
  const terms = { ...derived, scripts: {} };
  writeDraft(run, terms);
  sign(run, terms, `@${found.item.request?.by}`);
  return terms;
}

export async function startRun(office: Office, found: Case): Promise<string> {
  const { thread, item } = found;
  const { repo, issue_number: number } = placeOf(thread.id);
  const id = freeRunId(office.home, slugOf(`${WORKER} ${slugOf(repo, 30)} ${number}`, 64));
  const run = newRun(office.home, { id, kind: "run", title: thread.id, origin: item.request?.url });
  run.record.item = thread.id;
  await seal(office, run, found);
  saveRun(run);
  return id;
}

/** Tells of whatever an agent left in them, and where it is kept. */
export async function clearDesks({ session }: Office, run: Run): Promise<void> {
  const terms = readTerms(run);
  for (const { units, attempts } of run.record.workers) {
    for (const attempt of attempts) {
      const notes = terms ? await clearDesk(deskOf(run, terms, units, attempt)) : [];
      for (const note of notes) session.onProgress?.({ kind: "step", message: `${run.record.item}: ${note}` });
    }
  }
  ifPossible(() => fs.rmdirSync(desksOf(run)));
}

async function changeRun(
  { home, dryRun }: Office,
  id: string | undefined,
  change: (run: Run) => Promise<void> | void,
): Promise<void> {
  if (dryRun || !id || !hasRun(home, id)) return;
  await whileChanging(home, id, async (run) => {
    await change(run);
    saveRun(run);
  });
}

/** Its questions lapse, and its worktrees go. */
export function closeRun(office: Office, id: string | undefined, status: RunRecord["status"]): Promise<void> {
  return changeRun(office, id, async (run) => {
    Object.assign(run.record, { status, needsHuman: [] });
    await clearDesks(office, run);
  });
}

/** Gives an item to a person: with a `question`, for a yes or a no. */
export async function handOver(
  office: Office,
  { thread, item }: Case,
  { kind = "blocked", reason, details, question }: Partial<Need> & { reason: string; question?: InboxQuestion },
): Promise<void> {
  await changeRun(office, item.run, ({ record }) => {
    const need = { id: question?.need ?? WORKER, kind: question ? "approval" : kind, worker: WORKER, reason, details };
    Object.assign(record, { status: "needsHuman", needsHuman: [need] });
  });
  move(item, "human", { reason, question, outgoing: question && item.outgoing });
  office.session.onProgress?.({ kind: "step", message: `${thread.id}: needs a person: ${reason.split("\n")[0]}` });
}
