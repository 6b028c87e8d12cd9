/** From the route that an agent chose to what is to be published. Nothing is sent from here. */
import path from "node:path";
import { applyPatch, parsePatch } from "diff";
import type { Outgoing } from "../../schema/generated/inbox-ledger.js";
import type { Proposal } from "../../schema/generated/output/propose.js";
import type { Need } from "../../schema/generated/run.js";
import { readIfPresent } from "../base/files.js";
import { sameData } from "../base/records.js";
import { cachedPath } from "../disk/layout.js";
import { readLockText } from "../disk/project.js";
import { defuse, withoutJoiners } from "../github/defuse.js";
import { LOCK_NAME } from "../lock/lock.js";
import { parseNodeText } from "../tree/frontmatter.js";
import { auditFiles } from "../trust/check.js";
import { holdsSecretValue, WITHHELD, withoutSecrets } from "../trust/secrets.js";
import { driftSummary } from "./comment.js";
import type { Office } from "./office.js";
import type { Choice } from "./result.js";

/** With neither, there was nothing to do. */
export interface Ending {
  readonly outgoing?: Outgoing;
  readonly need?: Pick<Need, "kind" | "reason" | "details">;
  /** The agent's words are to stay in its log alone. */
  readonly isWithheld?: boolean;
}

const toPerson = (reason: string, details?: string[]): Ending => ({ need: { kind: "blocked", reason, details } });

export const patchOf = (proposals: readonly Proposal[]): string => proposals.map(({ patch }) => patch).join("");

/** What decides who has a say, and over what. */
function claimsIn(text: string): unknown {
  const { owners, paths, decisionLocksCode, type } = parseNodeText(text).meta;
  return { owners, paths, decisionLocksCode, type };
}

function changesOwnership(root: string, { source, files, patch }: Proposal): boolean {
  return parsePatch(patch).some((change, index) => {
    const file = files[index] as string;
    const old = readIfPresent(path.join(root, cachedPath(source, file))) ?? "";
    const text = applyPatch(old, change);
    return text === false || /^members\/[^/]+\/NODE\.md$/.test(file) || !sameData(claimsIn(old), claimsIn(text));
  });
}

/** The edit is a node's whole text, or else whatever the agent has changed in the installed text. */
async function draftProposal({ base, services }: Office, choice: Choice, cwd: string): Promise<Ending> {
  if (readIfPresent(path.join(cwd, LOCK_NAME)) !== readLockText(base.project)) {
    return toPerson("its agent would change context, in a worktree whose lock is not the default branch's");
  }
  const edit = choice.node ? { node: choice.node, text: `${choice.text ?? ""}\n` } : {};
  const { proposals } = await services.propose({ cwd, ...edit, dryRun: true });
  const patch = patchOf(proposals);
  if (proposals.length === 0) return toPerson("its agent chose `write`, and changed no context");
  if (proposals.some(({ kind }) => kind !== "git")) {
    return toPerson("its agent would change context that is kept in a folder, which has no branch to propose", [patch]);
  }
  if (proposals.some((one) => changesOwnership(base.project.root, one))) {
    return toPerson("its agent would change ownership, which is for a person to do", [patch]);
  }
  const [message, urls] = [defuse(choice.result.summary), proposals.map(({ url = "" }) => url)];
  return {
    outgoing: { comment: defuse(choice.reply ?? "") || message, proposal: { cwd, ...edit, message, urls, patch } },
  };
}

async function draft(office: Office, choice: Choice, cwd: string): Promise<Ending> {
  const { route, reply, result } = choice;
  if (route === undefined) return {};
  if (route === "human") return toPerson(result.summary || "its agent gave no reason", result.unresolved);
  if (route === "write") return draftProposal(office, choice, cwd);
  if (route === "reply") {
    const comment = defuse(reply || result.summary);
    return comment ? { outgoing: { comment } } : toPerson("its agent's reply is empty");
  }
  const audit = driftSummary(await withoutSecrets(await office.services.drift(office.base.project.root)));
  return { outgoing: { comment: `${defuse(reply ?? "")}\n\n${audit}`.trim() } };
}

export async function follow(office: Office, choice: Choice, cwd: string): Promise<Ending> {
  const ending = await draft(office, choice, cwd);
  if (!ending.outgoing) return ending;
  const { comment, proposal } = ending.outgoing;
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
