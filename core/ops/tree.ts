import type { NodeSummary, TreeResult } from "../../schema/generated/output/tree.js";
import { append } from "../base/records.js";
import type { Session } from "../base/session.js";
import { governorsOf, owningGovernors, scopeOf } from "../contracts/context/governance.js";
import { type ContextNode, type NodeSet, openNodeSetHere } from "../contracts/context/node-set.js";
import { totalTokens } from "../contracts/context/selection.js";
import { owns, unknownOwnerFinding } from "../contracts/policy/node-owners.js";
import { findProject } from "../install/disk/project.js";

export interface TreeOptions extends Session {
  /** Only the nodes that one of these owns, in any letter case and with or without `@`. */
  readonly owners?: readonly string[];
}

/** A node as the dashboard draws it. */
export interface MapNode extends NodeSummary, Pick<ContextNode, "faults" | "ownersUnreadable"> {}

function summarizer(nodeSet: NodeSet): (node: ContextNode) => NodeSummary {
  const governed = new Map<string, string[]>();
  for (const governor of nodeSet.installed ? nodeSet.governors : []) {
    append(governed, governor.node, scopeOf(governor));
  }
  return (node) => {
    const { path, title, source, file, kind, description, tokens, parent } = node;
    const [owners, softLinks] = [[...node.owners], [...node.softLinks]];
    const governs = nodeSet.installed ? (governed.get(node.id) ?? []) : [...node.paths];
    return { path, title, owners, source, file, kind, description, tokens, parent, softLinks, governs };
  };
}

/** The nodes of the tree that holds the working directory, or of the trees that the project installs. */
export async function tree(options: TreeOptions = {}): Promise<TreeResult> {
  const nodeSet = await openNodeSetHere(findProject(options), options);
  const all = [...nodeSet.nodes.values()];
  const wanted = options.owners ?? [];
  const nodes = all.filter((node) => wanted.length === 0 || wanted.some((owner) => owns(owner, node)));
  const unknownOwners = wanted.filter((owner) => !nodes.some((node) => owns(owner, node)));
  return {
    nodes: nodes.map(summarizer(nodeSet)),
    findings: [
      ...(nodeSet.codeowners?.findings ?? []),
      ...unknownOwners.map((owner) => unknownOwnerFinding(all, owner)),
    ],
  };
}

function ownersOfFile({ nodes, governors }: NodeSet, file: string): string[] {
  const owning = governorsOf(owningGovernors(governors), file);
  return [...new Set(owning.flatMap(({ node }) => nodes.get(node)?.owners ?? []))];
}

/** Every node of the team that `search` can find, at the size that `readNode` gives it. */
export async function treeMap(session: Session): Promise<{ nodes: MapNode[] }> {
  const { ruleTextsOf, withOwnTextNodes } = await import("../contracts/context/own-text-nodes.js");
  const project = findProject(session);
  const owned = await openNodeSetHere(project, session);
  const nodeSet = await withOwnTextNodes(owned);
  const summarize = summarizer(nodeSet);
  const nodes = [...nodeSet.nodes.values()].map((node) => ({
    ...summarize(node),
    ...(!owned.nodes.has(node.id) && { owners: ownersOfFile(owned, node.file) }),
    tokens: totalTokens([node, ...ruleTextsOf(project, nodeSet, node)]),
    faults: node.faults,
    ownersUnreadable: node.ownersUnreadable,
  }));
  return { nodes };
}
