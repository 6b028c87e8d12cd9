/** From the route that an agent chose to what is to be published. Nothing is sent from here. */
import path from "node:path";
import { applyPatch, parsePatch } from "diff";
import type { Outgoing } from "../../../schema/generated/inbox-ledger.js";
import type { Proposal } from "../../../schema/generated/output/propose.js";
import type { Need } from "../../../schema/generated/run.js";
import { readIfPresent } from "../../base/files.js";
import { sameData } from "../../base/records.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { sanitizeMarkdown, withoutJoiners } from "../../formats/markdown/sanitize.js";
import { parseNodeText } from "../../formats/tree/frontmatter.js";
import { cachedPath } from "../../install/disk/layout.js";
import { readLockText } from "../../install/disk/project.js";
import { auditFiles } from "../../install/trust/audit-files.js";
import { holdsSecretValue, WITHHELD, withoutSecrets } from "../../install/trust/secrets.js";
import { driftSummary } from "./comment.js";
import type { InboxContext } from "./inbox-context.js";
import type { RouteChoice } from "./route-choice.js";

/** With neither, there was nothing to do. */
export interface RouteOutcome {
  readonly outgoing?: Outgoing;
  readonly need?: Pick<Need, "kind" | "reason" | "details">;
  /** The agent's answer must appear nowhere but in its log. */
  readonly isWithheld?: boolean;
}

const toPerson = (reason: string, details?: string[]): RouteOutcome => ({ need: { kind: "blocked", reason, details } });

export const patchOf = (proposals: readonly Proposal[]): string => proposals.map(({ patch }) => patch).join("");

/** The fields that decide who owns which files. */
function ownershipFieldsIn(text: string): unknown {
  const { owners, paths, decisionLocksCode, type } = parseNodeText(text).meta;
  return { owners, paths, decisionLocksCode, type };
}

function changesOwnership(root: string, { source, files, patch }: Proposal): boolean {
  return parsePatch(patch).some((change, index) => {
    const file = files[index] as string;
    const old = readIfPresent(path.join(root, cachedPath(source, file))) ?? "";
    const text = applyPatch(old, change);
    if (text === false || /^members\/[^/]+\/NODE\.md$/.test(file)) return true;
    return !sameData(ownershipFieldsIn(old), ownershipFieldsIn(text));
  });
}

/** The edit is a node's whole text, or else whatever the agent has changed in the installed text. */
async function draftProposal(inbox: InboxContext, choice: RouteChoice, cwd: string): Promise<RouteOutcome> {
  const { base, services, session } = inbox;
  if (readIfPresent(path.join(cwd, LOCK_NAME)) !== readLockText(base.project)) {
    return toPerson("its agent would change context, in a worktree whose lock is not the default branch's");
  }
  const edit = choice.node ? { node: choice.node, text: `${choice.text ?? ""}\n` } : {};
  const { proposals } = await services.propose({ ...session, cwd, ...edit, dryRun: true });
  const patch = patchOf(proposals);
  if (proposals.length === 0) return toPerson("its agent chose `write`, and changed no context");
  if (proposals.some(({ kind }) => kind !== "git")) {
    return toPerson("its agent would change context that is kept in a folder, which has no branch to propose", [patch]);
  }
  if (proposals.some((one) => changesOwnership(base.project.root, one))) {
    return toPerson("its agent would change ownership, which is for a person to do", [patch]);
  }
  const [message, urls] = [sanitizeMarkdown(choice.result.summary), proposals.map(({ url = "" }) => url)];
  const comment = sanitizeMarkdown(choice.reply ?? "") || message;
  return { outgoing: { comment, proposal: { cwd, ...edit, message, urls, patch } } };
}

async function draft(inbox: InboxContext, choice: RouteChoice, cwd: string): Promise<RouteOutcome> {
  const { route, reply, result } = choice;
  if (route === undefined) return {};
  if (route === "human") return toPerson(result.summary || "its agent gave no reason", result.unresolved);
  if (route === "reply") {
    const comment = sanitizeMarkdown(reply || result.summary);
    return comment ? { outgoing: { comment } } : toPerson("its agent's reply is empty");
  }
  const { services, session, base } = inbox;
  if (!base.hasSources) return toPerson(`its agent chose \`${route}\`, and the project has no installed source`);
  if (route === "write") return draftProposal(inbox, choice, cwd);
  const audit = driftSummary(await withoutSecrets(await services.drift({ ...session, cwd: base.project.root })));
  return { outgoing: { comment: `${sanitizeMarkdown(reply ?? "")}\n\n${audit}`.trim() } };
}

export async function followRoute(inbox: InboxContext, choice: RouteChoice, cwd: string): Promise<RouteOutcome> {
  const outcome = await draft(inbox, choice, cwd);
  if (!outcome.outgoing) return outcome;
  const { comment, proposal } = outcome.outgoing;
  // The agent's own words too, since escaping may have broken up a secret.
  const text = [choice.reply, choice.result.summary, withoutJoiners(comment), proposal?.patch].join("\n\n");
  const [finding] = await auditFiles([{ name: "reply.md", bytes: Buffer.from(text) }], {});
  // The values of variables were taken out of the agent's answer as it was read, but not out of its edits.
  if (!finding && !holdsSecretValue(text) && !JSON.stringify(choice).includes(WITHHELD)) {
    const words = await withoutSecrets({ comment, message: proposal?.message ?? "" });
    return { outgoing: { comment: words.comment, proposal: proposal && { ...proposal, message: words.message } } };
  }
  const what = finding?.code === "hidden-text" ? "hidden text" : "a secret";
  return { ...toPerson(`its agent's answer holds ${what}, so nothing is posted`), isWithheld: true };
}
