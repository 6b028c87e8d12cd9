/** The nodes of a new tree. */

import { ANYONE } from "../../contracts/policy/agents.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { nodeFile } from "../new-files.js";

const ROOT_BODY = `This tree holds the decisions and conventions that the code does not show.

- Before you change code, read the nodes that govern it: \`contexts context <path>\` prints them.
- If a node and the code disagree, tell the node's owners.`;

const MEMBERS_BODY = `# Members

The people and agents that own nodes. Each has a folder here whose \`NODE.md\` gives a \`type\` (\`human\` or \`agent\`),
a \`role\` and \`domains\`.`;

/** A team is no member, and who is in it is not for us to guess. */
function memberNodes(owners: readonly string[], domain: string): [string, string][] {
  return owners
    .filter((owner) => owner !== ANYONE && !owner.includes("/"))
    .map((owner) => [
      `members/${owner.replace(/@.*/, "")}/${NODE_FILE}`,
      nodeFile(
        { title: owner, owners: [owner], type: "human", role: "Maintainer", domains: [domain] },
        "Owns the root of this tree.",
      ),
    ]);
}

export function membersNodes(domain: string, owners: readonly string[]): [string, string][] {
  return [
    ...new Map(memberNodes(owners, domain)),
    [`members/${NODE_FILE}`, nodeFile({ title: "Members", description: "Who owns what", owners: [] }, MEMBERS_BODY)],
  ];
}

/** The root comes last: once it is there, the folder counts as a tree and gets no more nodes. */
export function starterNodes(title: string, owners: readonly string[]): [string, string][] {
  return [...membersNodes(title, owners), [NODE_FILE, nodeFile({ title, owners }, ROOT_BODY)]];
}
