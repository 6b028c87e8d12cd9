/** The inbox as commands and the dashboard show it. */
import type { ItemRecord, Ledger } from "../../../schema/generated/inbox-ledger.js";
import type { InboxItem, InboxStatus } from "../../../schema/generated/output/inbox.js";
import { toContextsError } from "../../base/error.js";
import { compareText } from "../../base/paths.js";
import { decisionOn } from "../execution/needs.js";
import { findRun } from "../records/run-record.js";
import type { RunStorage } from "../records/storage.js";
import { isInboxLive, isPaused, listedItems } from "./inbox-record.js";

/** Cancelling or discarding the run that asks is a no. */
export function answerTo(storage: RunStorage, { run, question }: ItemRecord): InboxItem["answer"] {
  if (!run || !question) return undefined;
  const record = findRun(storage, run)?.record;
  return record && record.status !== "cancelled" ? decisionOn(record, question.need) : "denied";
}

/** A damaged run record holds up only its own item. */
export function readAnswer(storage: RunStorage, item: ItemRecord): Pick<InboxItem, "answer" | "runError"> {
  try {
    return { answer: answerTo(storage, item) };
  } catch (thrown) {
    const { message, hint } = toContextsError(thrown);
    return { runError: { message, hint } };
  }
}

function viewItem(storage: RunStorage, id: string, item: ItemRecord): InboxItem {
  const { kind, title, url, state, updatedAt, reason, request, run, route, summary, posted, asked, unsent } = item;
  const { answer, runError } = readAnswer(storage, item);
  const question = runError ? undefined : item.question;
  const needsHuman = reason !== undefined && !answer;
  const progress = { run, route, summary, question, answer, posted, unsent, runError };
  return { id, kind, title, url, state, updatedAt, needsHuman, reason, request, asked, ...progress };
}

export function viewInbox(storage: RunStorage, record: Ledger): InboxStatus {
  const { repos, poll, error, due } = record;
  const shown = listedItems(record).map(([id, item]) => viewItem(storage, id, item));
  shown.sort((a, b) => Number(b.needsHuman) - Number(a.needsHuman) || compareText(b.updatedAt, a.updatedAt));
  return {
    repos,
    paused: isPaused(storage),
    live: isInboxLive(storage),
    polledAt: poll.at,
    lastError: error,
    due,
    needsHuman: shown.filter(({ needsHuman }) => needsHuman).length,
    items: shown,
  };
}
