/** Nodes that no tree holds: the rules of CODEOWNERS, and the project's instruction files. */
import { sha256 } from "../../base/hash.js";
import type { ContextNode, Nodes } from "./catalog.js";
import { nodeId } from "./governance.js";

export interface AddedNode
  extends Pick<ContextNode, "source" | "path" | "file" | "title" | "description" | "owners" | "tokens"> {
  /** As it is printed for an agent. */
  readonly text: string;
}

function toNode({ text, ...fields }: AddedNode): ContextNode {
  return {
    ...fields,
    id: nodeId(fields.source, fields.path),
    kind: "leaf",
    ownOwners: fields.owners,
    children: [],
    softLinks: [],
    paths: [],
    decisionLocksCode: false,
    sha256: sha256(text),
    bodyOffset: 0,
  };
}

export function withAddedNodes<T extends Nodes>(nodeSet: T, added: readonly AddedNode[]): T {
  const texts = new Map(added.map((one) => [toNode(one), one.text]));
  const nodes = [...texts.keys()];
  return {
    ...nodeSet,
    nodes: new Map([...nodeSet.nodes, ...nodes.map((node) => [node.id, node] as const)]),
    key: [nodeSet.key, ...nodes.map((node) => `${node.id} ${node.sha256}`)].join(" "),
    read: async (node: ContextNode) => texts.get(node) ?? nodeSet.read(node),
    passage: async (node: ContextNode) => texts.get(node) ?? nodeSet.passage(node),
  };
}
