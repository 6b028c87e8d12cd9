/** The inbox's process: a poll cycle at each interval, and whenever a webhook or a person's answer comes. */
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import type { InboxAction, InboxStatus } from "../../../schema/generated/output/inbox.js";
import { type ContextsError, toContextsError } from "../../base/error.js";
import { requireRepository } from "../../sources/github/access.js";
import { throttled } from "../../sources/github/throttle.js";
import { listen } from "../../sources/github/webhook.js";
import { reportProgress } from "../execution/run-context.js";
import { nowIso } from "../records/run-record.js";
import { openBaseWorktree } from "./base-worktree.js";
import type { InboxContext } from "./inbox-context.js";
import { isPaused, listedItems, pruneInboxRecord, readInboxRecord, saveInboxRecord } from "./inbox-record.js";
import { registerNewRepos } from "./poll.js";
import { createInboxQueue, runPollCycle } from "./queue.js";
import { requireClient, type Webhook } from "./settings.js";
import { readAnswer } from "./view.js";

interface ServeOptions extends Pick<InboxContext, "storage" | "session" | "services" | "signal" | "dryRun"> {
  readonly once: boolean;
  readonly webhook?: Webhook;
}

const TICK_MS = 1000;

/** Returns what the last cycle did. `assertHeld` throws if another process has taken the inbox over. */
export async function serveInbox(service: ServeOptions, assertHeld: () => void): Promise<Partial<InboxStatus>> {
  const { storage, signal, dryRun, once, webhook } = service;
  const record = readInboxRecord(storage);
  const say = (message: string): void => reportProgress(service, message);
  let base = await openBaseWorktree(service);
  const github = throttled(requireClient(base.settings), { limit: record.poll, signal });
  let [me, actions, error]: [string | undefined, InboxAction[], ContextsError | undefined] = [undefined, [], undefined];
  /** The errors since the last poll that had none. */
  const reported = new Set<string>();
  /** The listed repos that GitHub is known to have. */
  const found = new Set<string>();

  function save(): void {
    assertHeld();
    if (!dryRun) saveInboxRecord(storage, record);
  }
  function note(action: InboxAction): void {
    const last = actions.findLast(({ item }) => item === action.item);
    // In a dry run no label sticks, so each refresh would set it again.
    if (last?.kind !== action.kind || last.text !== action.text) actions.push(action);
    if (!once) say(`${action.item}: ${action.kind === "label" ? action.text : `sent a ${action.kind}`}`);
  }
  function onError(thrown: unknown): void {
    if (signal.aborted) return;
    error = toContextsError(thrown);
    if (!once && !reported.has(error.message)) say(`error: ${error.message}${error.hint ? `; ${error.hint}` : ""}`);
    reported.add(error.message);
    record.error = { at: nowIso(), message: error.message, hint: error.hint };
  }
  const queue = createInboxQueue(record, save);

  async function cycle(polls: boolean): Promise<void> {
    queue.take();
    if (me) base = await openBaseWorktree(service, base);
    registerNewRepos(record, base.settings.repos);
    me ??= (await github("GET /user")).data.login.toLowerCase();
    for (const slug of record.repos.filter((one) => polls && !found.has(one))) {
      await requireRepository(github, slug).then(() => found.add(slug), onError);
    }
    await runPollCycle({ ...service, record, github, me, base, save, note, onError }, queue, polls);
  }

  registerNewRepos(record, base.settings.repos);
  save();
  const server = webhook && (await listen({ ...webhook, onItem: (id) => queue.add([id]) }));
  if (!once) say(`Watching ${record.repos.join(", ")}`);
  if (server) say(`Taking webhooks on ${webhook.host}:${(server.address() as AddressInfo).port}`);
  try {
    for (let pollAt = 0; !signal.aborted; await setTimeout(TICK_MS, undefined, { signal }).catch(() => {})) {
      const polls = Date.now() >= pollAt;
      const answered = listedItems(record).filter(
        ([id, item]) => !record.due.includes(id) && readAnswer(storage, item).answer,
      );
      if ((dryRun || !isPaused(storage)) && (polls || answered.length > 0 || queue.hasNewItems())) {
        [actions, error] = [[], undefined];
        queue.add(answered.map(([id]) => id));
        await cycle(polls).catch(onError);
        if (polls) pollAt = Math.max(Date.now() + base.settings.interval * 1000, record.poll.nextAt ?? 0);
        if (polls && !error) {
          record.error = undefined;
          reported.clear();
          pruneInboxRecord(record);
        }
        save();
      }
      if (once) break;
    }
    return { actions, lastError: error && record.error };
  } finally {
    server?.close().closeAllConnections();
  }
}
