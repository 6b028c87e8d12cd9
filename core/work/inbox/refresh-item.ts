/**
 * Processes one item, a step at a time. Each step starts by reading the item from GitHub and ends by saving the inbox
 * record, so after a crash or a failure the next refresh finds the next step.
 */
import { ContextsError } from "../../base/error.js";
import { requireRepository } from "../../sources/github/access.js";
import { readThread, slugIn, type Thread } from "../../sources/github/thread.js";
import { errorResponseOf } from "../../sources/github/throttle.js";
import { nowIso } from "../records/run-record.js";
import type { InboxContext, ItemWithThread } from "./inbox-context.js";
import { syncStateLabel } from "./item-state.js";
import { runJob } from "./job.js";
import { postResult } from "./post-result.js";
import { closeInboxRun, escalate } from "./runs.js";
import { triage } from "./triage.js";
import { answerTo } from "./view.js";

const GONE_AFTER_MS = 60 * 60_000;

/** A 404 is GitHub's answer for an item that has moved out of sight, but also for a lapse in the token's access. */
async function threadOf({ github, record }: InboxContext, id: string): Promise<Thread | undefined> {
  const { [id]: since = nowIso(), ...others } = record.missing ?? {};
  const thread = await readThread(github, id).catch(async (cause: unknown) => {
    if (errorResponseOf(cause).status !== 404) throw cause;
    await requireRepository(github, slugIn(id));
    if (Date.now() - Date.parse(since) > GONE_AFTER_MS) return undefined;
    record.missing = { ...others, [id]: since };
    const hint = "if it was deleted or moved, it is forgotten after an hour";
    throw new ContextsError("unreachable", `GitHub does not find \`${id}\``, { hint, cause });
  });
  record.missing = others;
  return thread;
}

function nextStep(inbox: InboxContext, found: ItemWithThread): (() => Promise<void>) | undefined {
  const { state, reason, question, outgoing } = found.item;
  const answer = answerTo(inbox.storage, found.item);
  const denied = `its ${question?.kind === "fork" ? "fork's commit" : question?.kind} was denied`;
  if (question && answer === "denied") return () => escalate(inbox, found, { reason: denied });
  if (state === "done" || (reason !== undefined && !answer)) return undefined;
  return () => (outgoing ? postResult(inbox, found) : runJob(inbox, found));
}

/** Brings an item's record and label up to date, and returns what is next, if anything is. */
export async function refreshItem(inbox: InboxContext, id: string): Promise<(() => Promise<void>) | undefined> {
  const { items } = inbox.record;
  const thread = await threadOf(inbox, id);
  const [before, item] = [items[id], thread && (await triage(inbox, thread))];
  if (before && before.state !== "done" && (!item || item.state === "done" || item.run !== before.run)) {
    await closeInboxRun(inbox, before.run, { cancelled: !item?.posted });
  }
  if (!thread || !item) {
    delete items[id];
    return undefined;
  }
  items[id] = item;
  inbox.save();
  await syncStateLabel(inbox, { thread, item });
  return nextStep(inbox, { thread, item });
}
