/** Words a stale mention: what is wrong, which commit made it so, and who edits which file. */

import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { ignoreContextsError, lineAt } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { quoteAll, shortCommit } from "../../base/words.js";
import { governorsOf, nodeId } from "../../contracts/context/governance.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import type { ContractInputs } from "../../contracts/policy/inputs.js";
import type { Project } from "../../install/disk/project.js";
import { warning } from "../verify/finding.js";
import type { Suspect } from "./suspect.js";

function eventOf({ removal, mention }: Suspect): string {
  if (!removal) return "";
  const { commit, from, to } = removal;
  const isAsWritten =
    mention.kind === "command" || (mention.kind === "path" && mention.path.replace(/\/$/, "") === from);
  const thing = isAsWritten ? "it" : `\`${from}\``;
  const change = commit ? shortCommit(commit) : "an uncommitted change";
  return `: ${change} ${to ? `renamed ${thing} to \`${to}\`` : `removed ${thing}`}`;
}

/** Rendering moves the lines of a node, so there the mention is found again by its place among its like. */
function lineInNode(pinned: string, { text: { text }, mention: { start, end } }: Suspect): number | undefined {
  const written = text.slice(start, end);
  const earlier = text.slice(0, start).split(written).length;
  const parts = pinned.split(written);
  return parts.length > earlier ? lineAt(pinned, parts.slice(0, earlier).join(written).length) : undefined;
}

async function findingOf(suspect: Suspect, inputs: ContractInputs | undefined): Promise<VerifyFinding> {
  const { text, mention, message, removal, replacement } = suspect;
  const { path, origin } = text;
  const line = lineAt(text.text, mention.start);
  const node = origin && inputs?.nodeSet.nodes.get(nodeId(origin.source, origin.path));
  const zones = origin?.isShared ? [] : governorsOf(inputs?.writePolicy.zones ?? [], path);
  const owners = [...new Set(node?.owners ?? zones.flatMap((zone) => zone.owners))].filter((owner) => owner !== ANYONE);
  const finding = {
    ...warning(`stale-${mention.kind}`, { path, line }, message + eventOf(suspect)),
    owners: owners.length > 0 ? owners : undefined,
    evidence: removal && { path: mention.kind === "command" ? undefined : removal.from, commit: removal.commit },
  };
  const ownedBy = owners.length > 0 ? ` (owned by ${quoteAll(owners)})` : "";
  if (!origin) {
    const advice = replacement ? "`contexts verify --fix` follows the rename" : "correct the text, or remove it";
    return { ...finding, hint: advice + ownedBy };
  }
  const { source, isShared, firstLine } = origin;
  if (!isShared) {
    const hint = `edit this file${ownedBy}, then run \`contexts sync\``;
    return { ...finding, hint, origin: { source, path: origin.path, line } };
  }
  const pinned = node && (await inputs?.nodeSet.read(node).catch(ignoreContextsError));
  const there = node ? lineInNode(pinned ?? "", suspect) : firstLine && line - firstLine + 1;
  const hint = `edit \`${origin.path}${there ? `:${there}` : ""}\` in the source \`${source}\`${ownedBy}`;
  return { ...finding, hint, origin: { source, path: origin.path, line: there } };
}

export async function findingsOf(
  project: Project,
  stale: readonly Suspect[],
  session: Session,
): Promise<VerifyFinding[]> {
  if (stale.length === 0) return [];
  const { openContractInputsOrEmpty } = await import("../../contracts/policy/inputs.js");
  // Owners are a help, and no reason to use the network or to fail.
  const inputs = await openContractInputsOrEmpty(project, { ...session, offline: true }).catch(ignoreContextsError);
  return Promise.all(stale.map((suspect) => findingOf(suspect, inputs)));
}
