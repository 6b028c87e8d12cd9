/** Publishes what a run has made: at once where all of it stays private, and else once that very text is approved. */
import type { Outgoing, OutgoingProposal } from "../../../schema/generated/inbox-ledger.js";
import type { ProposeResult } from "../../../schema/generated/output/propose.js";
import { toContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import { isPrivate } from "../../sources/github/access.js";
import { apiFor } from "../../sources/github/client.js";
import { repositoryAt } from "../../sources/github/repository.js";
import { parseItemId } from "../../sources/github/thread.js";
import { isPermanentFailure } from "../../sources/github/throttle.js";
import { fetchUrlOf } from "../../sources/open.js";
import { withMarker } from "./comment.js";
import type { InboxContext, ItemWithThread } from "./inbox-context.js";
import { setItemState } from "./item-state.js";
import { patchOf } from "./routes.js";
import { closeInboxRun, escalate } from "./runs.js";
import { answerTo } from "./view.js";

function textOf({ comment, proposal }: Outgoing): string {
  if (!proposal) return comment;
  return `${comment}\n\nProposal to ${proposal.urls.join(", ")}:\n${proposal.message}\n\n${proposal.patch}`.trimEnd();
}

/** A source on another host may be public, for all that we can tell. */
async function staysPrivate({ github, base }: InboxContext, id: string, { proposal }: Outgoing): Promise<boolean> {
  for (const url of proposal?.urls ?? []) {
    const source = repositoryAt(fetchUrlOf(base.project.root, url));
    if (!source || !apiFor(source.host, base.settings.api) || !(await isPrivate(github, source))) return false;
  }
  return isPrivate(github, parseItemId(id));
}

/** Returns the lines that say where the proposal went. Sending it again finds the same branch. */
async function send({ services, session }: InboxContext, proposal: OutgoingProposal): Promise<string> {
  const { cwd, node, text, message, urls, patch } = proposal;
  const confirm = async ({ proposals }: ProposeResult): Promise<boolean> =>
    patchOf(proposals) === patch && proposals.map(({ url }) => url).join() === urls.join();
  const { applied, proposals } = await services.propose({ ...session, cwd, node, text, message, confirm });
  if (!applied) throw new Error("its worktree no longer holds the change that was drafted");
  const places = proposals.map(({ pullRequest, branch = "" }) =>
    pullRequest ? `in ${pullRequest}` : `on the branch ${codeSpan(branch)}`,
  );
  return places.map((place) => `Proposed ${place}.`).join("\n");
}

async function post(inbox: InboxContext, found: ItemWithThread, comment: string): Promise<void> {
  const { thread, item } = found;
  const request = { ...parseItemId(thread.id), body: withMarker(comment, item.asks ?? []) };
  try {
    const { data } = await inbox.github("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", request);
    inbox.note({ item: thread.id, kind: "comment", text: comment });
    await closeInboxRun(inbox, item.run);
    setItemState(item, "done", { posted: data.html_url });
  } catch (thrown) {
    if (!isPermanentFailure(thrown)) throw thrown;
    const reason = `its reply was not posted: ${toContextsError(thrown).message}`;
    return escalate(inbox, found, { kind: "failed", reason, details: [comment], unsent: comment });
  }
}

export async function postResult(inbox: InboxContext, found: ItemWithThread): Promise<void> {
  const { storage, dryRun, note } = inbox;
  const { thread, item } = found;
  const outgoing = item.outgoing as Outgoing;
  const { comment, proposal } = outgoing;
  const [text, kind] = [textOf(outgoing), proposal ? ("proposal" as const) : ("reply" as const)];
  const question = { need: `${kind}-${sha256(text).slice(0, 12)}`, kind, text };
  const isCleared = outgoing.isCleared || answerTo(storage, { ...item, question }) === "approved";
  const waits = !isCleared && !(await staysPrivate(inbox, thread.id, outgoing));
  if (dryRun && proposal) note({ item: thread.id, kind: "proposal", text: proposal.patch, waits });
  if (dryRun) note({ item: thread.id, kind: "comment", text: comment, waits });
  if (waits) {
    const reason = `its ${kind} may be read in public, so it needs approval`;
    return escalate(inbox, found, { reason, details: [text], question });
  }
  if (dryRun) return setItemState(item, "done");

  if (proposal) {
    try {
      item.outgoing = { comment: `${comment}\n\n${await send(inbox, proposal)}`, isCleared };
    } catch (thrown) {
      const reason = `its proposal was not sent: ${toContextsError(thrown).message}`;
      return escalate(inbox, found, { kind: "failed", reason, details: [proposal.patch], unsent: text });
    }
    return note({ item: thread.id, kind: "proposal", text: proposal.patch });
  }
  return post(inbox, found, comment);
}
