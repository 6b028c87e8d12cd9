/** An item's state, and the one label that shows it. */
import type { ItemRecord, ItemState } from "../../../schema/generated/inbox-ledger.js";
import { parseItemId } from "../../sources/github/thread.js";
import { unlessStatus } from "../../sources/github/throttle.js";
import { nowIso } from "../records/run-record.js";
import type { InboxContext, ItemWithThread } from "./inbox-context.js";

const PREFIX = "github-scan:";

export const stateLabelOf = (state: ItemState): string => `${PREFIX}${state}`;

/** The reason, question and reply of the previous state are dropped, unless `fields` has them. */
export function setItemState(item: ItemRecord, state: ItemState, fields: Partial<ItemRecord> = {}): void {
  const dropped = { reason: undefined, question: undefined, outgoing: undefined, unsent: undefined };
  const over = state === "done" && { seen: undefined, asks: undefined, asked: undefined };
  Object.assign(item, dropped, over, fields, { state, updatedAt: nowIso() });
}

/** One label at a time: replacing the whole list would undo what others do to theirs meanwhile. */
export async function syncStateLabel(inbox: InboxContext, { thread, item }: ItemWithThread): Promise<void> {
  const { github, dryRun, note } = inbox;
  const [at, wanted] = [parseItemId(thread.id), stateLabelOf(item.state)];
  const ours = thread.labels.filter((name) => name.toLowerCase().startsWith(PREFIX));
  const others = ours.filter((name) => name.toLowerCase() !== wanted);
  if (others.length === ours.length) {
    if (!dryRun) await github("POST /repos/{owner}/{repo}/issues/{issue_number}/labels", { ...at, labels: [wanted] });
    note({ item: thread.id, kind: "label", text: wanted });
  }
  for (const name of dryRun ? [] : others) {
    const removal = github("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}", { ...at, name });
    await unlessStatus([404], removal);
  }
}
