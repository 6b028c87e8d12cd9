/** The inbox's process: a round at each poll, and whenever a webhook or a person's answer brings news. */
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import type { InboxAction } from "../../../schema/generated/output/inbox.js";
import { type ContextsError, toContextsError } from "../../base/error.js";
import { requireRepository } from "../../sources/github/access.js";
import { throttled } from "../../sources/github/throttle.js";
import { type Listener, listen } from "../../sources/github/webhook.js";
import { nowIso } from "../records/run-record.js";
import { openBaseWorktree } from "./base-worktree.js";
import type { InboxContext } from "./inbox-context.js";
import { isPaused, listedItems, pruneInboxRecord, saveInboxRecord } from "./inbox-record.js";
import { registerNewRepos } from "./poll.js";
import { createPollCycle } from "./poll-cycle.js";
import { createInboxQueue } from "./queue.js";
import { requireClient } from "./settings.js";
import { answerTo } from "./view.js";

export interface InboxServeOptions
  extends Pick<InboxContext, "storage" | "session" | "services" | "signal" | "dryRun" | "inboxRecord"> {
  readonly once: boolean;
  readonly webhook?: Omit<Listener, "onItem">;
  /** Throws if another process has taken the inbox over. */
  assertHeld(): void;
}

export interface InboxServeResult {
  /** Of the last round. */
  readonly actions: InboxAction[];
  readonly error?: ContextsError;
}

const TICK_MS = 1000;

/** The items that a person has answered for. */
function answered({ storage, inboxRecord }: InboxServeOptions): string[] {
  return listedItems(inboxRecord).flatMap(([id, item]) =>
    !inboxRecord.due.includes(id) && answerTo(storage, item) ? id : [],
  );
}

export async function serveInbox(service: InboxServeOptions): Promise<InboxServeResult> {
  const { storage, session, services, signal, dryRun, inboxRecord, once, webhook } = service;
  const say = (message: string): void => session.onProgress?.({ kind: "step", message });
  let base = await openBaseWorktree(storage, services, session);
  const github = throttled(requireClient(base.settings), { limit: inboxRecord.poll, signal });
  let [me, actions, error]: [string | undefined, InboxAction[], ContextsError | undefined] = [undefined, [], undefined];
  /** The errors since the last poll that had none. */
  const told = new Set<string>();
  /** The listed repos that GitHub is known to have. */
  const found = new Set<string>();

  function save(): void {
    service.assertHeld();
    if (!dryRun) saveInboxRecord(storage, inboxRecord);
  }
  function note(action: InboxAction): void {
    const last = actions.findLast(({ item }) => item === action.item);
    // In a dry run no label sticks, so each look would set it again.
    if (last?.kind !== action.kind || last.text !== action.text) actions.push(action);
    if (!once) say(`${action.item}: ${action.kind === "label" ? action.text : `sent a ${action.kind}`}`);
  }
  function onError(thrown: unknown): void {
    if (signal.aborted) return;
    error = toContextsError(thrown);
    if (!once && !told.has(error.message)) say(`error: ${error.message}${error.hint ? `; ${error.hint}` : ""}`);
    told.add(error.message);
    inboxRecord.error = { at: nowIso(), message: error.message, hint: error.hint };
  }
  const queue = createInboxQueue(inboxRecord, save);

  async function round(polls: boolean): Promise<void> {
    queue.take();
    if (me) base = await openBaseWorktree(storage, services, session, base);
    registerNewRepos(inboxRecord, base.settings.repos);
    me ??= (await github("GET /user")).data.login.toLowerCase();
    for (const slug of inboxRecord.repos.filter((one) => polls && !found.has(one))) {
      await requireRepository(github, slug).then(() => found.add(slug), onError);
    }
    await createPollCycle({ ...service, github, me, base, save, note }, { queue, polls, onError });
  }

  registerNewRepos(inboxRecord, base.settings.repos);
  save();
  const server = webhook && (await listen({ ...webhook, onItem: (id) => queue.add([id]) }));
  if (!once) say(`Watching ${inboxRecord.repos.join(", ")}`);
  if (server) say(`Taking webhooks on ${webhook.host}:${(server.address() as AddressInfo).port}`);
  try {
    for (let pollAt = 0; !signal.aborted; await setTimeout(TICK_MS, undefined, { signal }).catch(() => {})) {
      const [polls, ready] = [Date.now() >= pollAt, answered(service)];
      if ((dryRun || !isPaused(storage)) && (polls || ready.length > 0 || queue.hasNews())) {
        [actions, error] = [[], undefined];
        queue.add(ready);
        await round(polls).catch(onError);
        if (polls) pollAt = Math.max(Date.now() + base.settings.interval * 1000, inboxRecord.poll.nextAt ?? 0);
        if (polls && !error) {
          inboxRecord.error = undefined;
          told.clear();
          pruneInboxRecord(inboxRecord);
        }
        save();
      }
      if (once) break;
    }
    return { actions, error };
  } finally {
    server?.close().closeAllConnections();
  }
}
