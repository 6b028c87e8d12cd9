/** The inbox's process: a poll cycle at each interval, and whenever a webhook or a person's answer comes. */
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import type { InboxAction } from "../../../schema/generated/output/inbox.js";
import { type ContextsError, toContextsError } from "../../base/error.js";
import { requireRepository } from "../../sources/github/access.js";
import { throttled } from "../../sources/github/throttle.js";
import { listen } from "../../sources/github/webhook.js";
import { reportProgress } from "../execution/run-context.js";
import { nowIso } from "../records/run-record.js";
import { openBaseWorktree } from "./base-worktree.js";
import type { InboxContext } from "./inbox-context.js";
import { isPaused, listedItems, pruneInboxRecord, saveInboxRecord } from "./inbox-record.js";
import { registerNewRepos } from "./poll.js";
import { runPollCycle } from "./poll-cycle.js";
import { createInboxQueue } from "./queue.js";
import { requireClient, type Webhook } from "./settings.js";
import { answerTo } from "./view.js";

interface InboxServeOptions
  extends Pick<InboxContext, "storage" | "session" | "services" | "signal" | "dryRun" | "record"> {
  readonly once: boolean;
  readonly webhook?: Webhook;
  /** Throws if another process has taken the inbox over. */
  assertHeld(): void;
}

interface InboxServeResult {
  /** Of the last poll cycle. */
  readonly actions: InboxAction[];
  readonly error?: ContextsError;
}

const TICK_MS = 1000;

/** The items that a person has answered for. */
function answered({ storage, record }: InboxServeOptions): string[] {
  return listedItems(record).flatMap(([id, item]) => (!record.due.includes(id) && answerTo(storage, item) ? id : []));
}

export async function serveInbox(service: InboxServeOptions): Promise<InboxServeResult> {
  const { storage, session, signal, dryRun, record, once, webhook } = service;
  const say = (message: string): void => reportProgress(service, message);
  let base = await openBaseWorktree(storage, session);
  const github = throttled(requireClient(base.settings), { limit: record.poll, signal });
  let [me, actions, error]: [string | undefined, InboxAction[], ContextsError | undefined] = [undefined, [], undefined];
  /** The errors since the last poll that had none. */
  const reported = new Set<string>();
  /** The listed repos that GitHub is known to have. */
  const found = new Set<string>();

  function save(): void {
    service.assertHeld();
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
    if (me) base = await openBaseWorktree(storage, session, base);
    registerNewRepos(record, base.settings.repos);
    me ??= (await github("GET /user")).data.login.toLowerCase();
    for (const slug of record.repos.filter((one) => polls && !found.has(one))) {
      await requireRepository(github, slug).then(() => found.add(slug), onError);
    }
    await runPollCycle({ ...service, github, me, base, save, note, onError }, queue, polls);
  }

  registerNewRepos(record, base.settings.repos);
  save();
  const server = webhook && (await listen({ ...webhook, onItem: (id) => queue.add([id]) }));
  if (!once) say(`Watching ${record.repos.join(", ")}`);
  if (server) say(`Taking webhooks on ${webhook.host}:${(server.address() as AddressInfo).port}`);
  try {
    for (let pollAt = 0; !signal.aborted; await setTimeout(TICK_MS, undefined, { signal }).catch(() => {})) {
      const [polls, ready] = [Date.now() >= pollAt, answered(service)];
      if ((dryRun || !isPaused(storage)) && (polls || ready.length > 0 || queue.hasNewItems())) {
        [actions, error] = [[], undefined];
        queue.add(ready);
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
    return { actions, error };
  } finally {
    server?.close().closeAllConnections();
  }
}
