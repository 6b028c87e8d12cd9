/** Who owns the nodes, and who the members are. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { joinPath } from "../../base/paths.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import { type Member, NODE_FILE } from "../../formats/tree/tree.js";
import { error, type FileLine, warning } from "./finding.js";

const MEMBER_TYPES: readonly string[] = ["human", "agent", "personal_assistant", "autonomous_agent"];
/** Anyone, teams, apps and email addresses have no member node. */
const NOT_A_HANDLE = /[*/@[]/;

function lineOfKey({ texts }: ParsedTree, path: string, key: string): FileLine {
  return { path, line: texts.get(path)?.fields.get(key)?.line };
}

export function checkOwners(tree: ParsedTree, unreadable: ReadonlySet<string>): VerifyFinding[] {
  const nodes = [...tree.nodes.values()];
  // A member's folder need not be named after their handle.
  const handles = nodes.flatMap(({ member, ownOwners }) => (member ? [member.id, ...ownOwners] : []));
  const seen = new Set(handles.map((handle) => handle.toLowerCase()));
  const findings: VerifyFinding[] = [];
  for (const { path, kind, parent, owners, ownOwners, ownersUnreadable } of nodes) {
    if (kind === "node" && !parent && owners.length === 0 && !ownersUnreadable && !unreadable.has(path)) {
      const hint = 'name them as `owners: [handle]`, or let anyone change it with `owners: ["*"]`';
      findings.push(warning("no-owner", lineOfKey(tree, path, "owners"), "this node has no owners to hand down", hint));
    }
    for (const owner of handles.length > 0 ? ownOwners : []) {
      if (NOT_A_HANDLE.test(owner) || seen.has(owner.toLowerCase())) continue;
      seen.add(owner.toLowerCase());
      const hint = suggest(owner, handles) ?? `add \`members/${owner}/${NODE_FILE}\``;
      findings.push(warning("unknown-owner", lineOfKey(tree, path, "owners"), `\`${owner}\` is not a member`, hint));
    }
  }
  return findings;
}

function checkMember(tree: ParsedTree, path: string, { id, type, role, domains }: Member): VerifyFinding[] {
  const findings: VerifyFinding[] = [];
  if (type && !MEMBER_TYPES.includes(type)) {
    const hint = suggest(type, MEMBER_TYPES) ?? `the types are ${quoteAll(MEMBER_TYPES)}`;
    findings.push(error("invalid-member", lineOfKey(tree, path, "type"), `\`${type}\` is not a type of member`, hint));
  }
  const lacking = Object.entries({ type, role, domains: domains[0] }).flatMap(([key, value]) => (value ? [] : key));
  if (lacking.length > 0) {
    findings.push(warning("incomplete-member", { path }, `the member \`${id}\` has no ${quoteAll(lacking)}`));
  }
  return findings;
}

export function checkMembers(tree: ParsedTree, unreadable: ReadonlySet<string>): VerifyFinding[] {
  const findings: VerifyFinding[] = [];
  const pathsById = new Map<string, string>();
  const folders = new Set<string>();
  for (const { path, member } of tree.nodes.values()) {
    const folder = /^members\/[^/]+(?=\/)/.exec(path)?.[0];
    if (folder && !folders.has(folder) && !tree.nodes.has(joinPath(folder, NODE_FILE))) {
      folders.add(folder);
      findings.push(warning("incomplete-member", { path }, `\`${folder}\` has no \`${NODE_FILE}\`, so is no member`));
    }
    if (!member || unreadable.has(path)) continue;
    findings.push(...checkMember(tree, path, member));
    const twin = pathsById.get(member.id.toLowerCase());
    if (twin) findings.push(error("invalid-member", { path }, `\`${member.id}\` is also \`${twin}\``, "rename one"));
    else pathsById.set(member.id.toLowerCase(), path);
  }
  return findings;
}
