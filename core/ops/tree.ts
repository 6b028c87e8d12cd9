import type { TreeResult } from "../../schema/generated/output/tree.js";
import { append } from "../base/records.js";
import type { Session } from "../base/session.js";
import { scopeOf } from "../contracts/context/governance.js";
import { openNodeSetHere } from "../contracts/context/node-set.js";
import { owns, unknownOwnerFinding } from "../contracts/policy/node-owners.js";
import { findProject } from "../install/disk/project.js";

export interface TreeOptions extends Session {
  /** Only the nodes that one of these owns, in any letter case and with or without `@`. */
  readonly owners?: readonly string[];
}

/** The nodes of the tree that holds the working directory, or of the trees that the project installs. */
export async function tree(options: TreeOptions = {}): Promise<TreeResult> {
  const nodeSet = await openNodeSetHere(findProject(options), options);
  const governed = new Map<string, string[]>();
  for (const governor of nodeSet.installed ? nodeSet.governors : []) {
    append(governed, governor.node, scopeOf(governor));
  }
  const all = [...nodeSet.nodes.values()];
  const wanted = options.owners ?? [];
  const nodes = all.filter((node) => wanted.length === 0 || wanted.some((owner) => owns(owner, node)));
  const unknownOwners = wanted.filter((owner) => !nodes.some((node) => owns(owner, node)));
  return {
    nodes: nodes.map((node) => {
      const { path, title, source, file, kind, description, tokens, parent } = node;
      const [owners, softLinks] = [[...node.owners], [...node.softLinks]];
      const governs = nodeSet.installed ? (governed.get(node.id) ?? []) : [...node.paths];
      return { path, title, owners, source, file, kind, description, tokens, parent, softLinks, governs };
    }),
    findings: [
      ...(nodeSet.codeowners?.findings ?? []),
      ...unknownOwners.map((owner) => unknownOwnerFinding(all, owner)),
    ],
  };
}
