/**
 * What a thread means for its item. It works on a copy and writes nothing, so a look-up that fails changes nothing.
 * Whose words count goes by their author: only an author, or someone with write access, can edit them.
 */
import type { ItemRecord } from "../../../schema/generated/inbox-ledger.js";
import { getOrAdd } from "../../base/records.js";
import { canWrite, readOwnTeams } from "../../sources/github/access.js";
import { isByBot, parseItemId, type Thread, type ThreadEntry, teamAskedIn } from "../../sources/github/thread.js";
import { nowIso } from "../records/run-record.js";
import { keysAnsweredBy, mentions } from "./comment.js";
import type { InboxContext, ItemWithThread } from "./inbox-context.js";
import { setItemState, stateLabelOf } from "./item-state.js";
import { requestsOf } from "./prompt.js";
import { answerTo } from "./view.js";

const keysOf = (entries: readonly ThreadEntry[]): string[] => entries.map(({ key }) => key);
const pushKeysOf = ({ pull }: Thread): string[] => (pull ? [`push-${pull.head}`] : []);

/** Where it last got the label of a state, if it still has that. Else -1. */
function labelledAt({ labels, entries }: Thread, state: "human" | "done"): number {
  if (!labels.some((name) => name.toLowerCase() === stateLabelOf(state))) return -1;
  return entries.findLastIndex(({ kind, about }) => kind === "labeled" && about === stateLabelOf(state));
}

/** The inbox record may be new while the label is not. All that came before the label then counts as dealt with. */
function adopt(thread: Thread): ItemRecord {
  const [human, done] = [labelledAt(thread, "human"), labelledAt(thread, "done")];
  const { title, url, pull } = thread;
  const handled = keysOf(thread.entries.slice(0, Math.max(human, done) + 1));
  const item: ItemRecord = { kind: pull ? "pull" : "issue", title, url, state: "done", updatedAt: nowIso(), handled };
  const seen = [...handled, ...pushKeysOf(thread)];
  if (human > done) setItemState(item, "human", { reason: `it has the label \`${stateLabelOf("human")}\``, seen });
  return item;
}

function isRequest(entry: ThreadEntry, me: string): boolean {
  const { kind, text, about } = entry;
  if (text !== undefined) return mentions(text, me);
  return teamAskedIn(entry) !== undefined || (kind !== "labeled" && about === me);
}

/** Leaves out the requests to teams that the account is not in. */
async function withoutOtherTeams({ github }: InboxContext, requests: readonly ThreadEntry[]): Promise<ThreadEntry[]> {
  const own = requests.some(teamAskedIn) ? await readOwnTeams(github) : [];
  return requests.filter((request) => !teamAskedIn(request) || own.includes(request.about ?? ""));
}

/** `later` has come since work on the item began. `requests` are new, and count if their authors have write access. */
function newEventsIn({ me, record }: InboxContext, found: ItemWithThread): Record<"later" | "requests", ThreadEntry[]> {
  const [{ entries }, item] = [found.thread, found.item];
  const handled = new Set([...item.handled, ...entries.flatMap((entry) => keysAnsweredBy(entry, me) ?? [])]);
  const people = entries.filter((entry) => entry.isPerson && !keysAnsweredBy(entry, me));
  const later = people.filter(({ key, text }) => text !== undefined && item.seen && !item.seen.includes(key));
  // The account may be a person's, who has answered by hand.
  const answered = people.findLastIndex(({ by, text }) => by === me && text !== undefined && !mentions(text, me));
  const isOpen = (entry: ThreadEntry, index: number): boolean =>
    index > answered && entry.at >= (record.horizon ?? "") && isRequest(entry, me);
  const requests = people.filter((one, at) => !handled.has(one.key) && (later.includes(one) || isOpen(one, at)));
  return { later, requests };
}

/** A fork's commits can name any author, and each needs its own approval, so every push to one counts. */
async function wasPushed({ github }: InboxContext, { thread, item: { seen } }: ItemWithThread): Promise<boolean> {
  if (!thread.pull || !seen || pushKeysOf(thread).every((key) => seen.includes(key))) return false;
  return thread.pull.isFork || !(await isByBot(github, thread.id, thread.pull.head));
}

async function applyNewEvents(inbox: InboxContext, found: ItemWithThread): Promise<void> {
  const { thread, item } = found;
  const known = new Map<string, Promise<boolean>>();
  const mayAsk = (login: string): Promise<boolean> =>
    getOrAdd(known, login, () => canWrite(inbox.github, parseItemId(thread.id), login));
  const { later, requests } = newEventsIn(inbox, found);
  const allowed: ThreadEntry[] = [];
  for (const request of await withoutOtherTeams(inbox, requests)) if (await mayAsk(request.by)) allowed.push(request);
  const isPushed = await wasPushed(inbox, found);
  const renewed = isPushed && item.request && (await mayAsk(item.request.by)) ? pushKeysOf(thread) : [];

  const keys = [...renewed, ...keysOf(allowed)];
  const [key, asker] = [keys.at(-1), allowed.at(-1) ?? item.request];
  if (key && asker) {
    setItemState(item, "new", {
      run: undefined,
      route: undefined,
      summary: undefined,
      posted: undefined,
      request: { key, by: asker.by, url: asker.url },
      asks: [...(item.asks ?? []), ...keys],
      handled: [...item.handled, ...keysOf(allowed)],
      seen: [...keysOf(thread.entries), ...pushKeysOf(thread)],
    });
  } else if (item.state === "human" && (later.length > 0 || isPushed)) {
    const { question, outgoing, unsent } = item;
    const reason = `${item.reason}\nIt has news, but none from someone with write access, whose comment would start the agent`;
    setItemState(item, "new", { question, outgoing, unsent, reason });
  }
}

/** `undefined` for a thread in which the inbox has never had a request. */
export async function triage(inbox: InboxContext, thread: Thread): Promise<ItemRecord | undefined> {
  const { storage, record, me } = inbox;
  const known = record.items[thread.id];
  const item = { ...(known ?? adopt(thread)), title: thread.title, changedAt: thread.changedAt };
  const reply = thread.entries.find((entry) => keysAnsweredBy(entry, me)?.includes(item.request?.key ?? ""));
  const mark = thread.entries[labelledAt(thread, "done")];
  const isMarkedDone = mark && item.seen?.includes(mark.key) === false;
  if (item.state !== "done" && (reply || isMarkedDone || !thread.isOpen)) {
    setItemState(item, "done", { posted: reply?.url });
  }
  const isBusy = item.state === "wip" || (item.outgoing && answerTo(storage, item) === "approved");
  if (thread.isOpen && !isBusy) await applyNewEvents(inbox, { thread, item });
  const texts = requestsOf({ thread, item }).flatMap(({ text }) => text ?? []);
  item.asked = texts.join("\n\n") || undefined;
  return known || item.state !== "done" ? item : undefined;
}
