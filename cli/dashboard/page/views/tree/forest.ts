/** The nodes of `tree`, joined up for drawing. */
import type { ApiResult } from "../../api.js";

export type MapNode = ApiResult<"tree">["nodes"][number];

export interface TreeBranch {
  /** `source:path`. */
  readonly id: string;
  readonly title: string;
  /** Absent only for the root that joins several trees. */
  readonly node?: MapNode;
  readonly parent?: TreeBranch;
  readonly depth: number;
  readonly children: TreeBranch[];
  /** Of it and all that lies below. */
  tokens: number;
  nodes: number;
}

export interface TreeItem extends TreeBranch {
  readonly node: MapNode;
}

export interface TreeOwner {
  readonly name: string;
  readonly nodes: number;
  /** Absent for those who own too little to get a colour. */
  readonly hue?: number;
}

export interface Forest {
  readonly root: TreeBranch;
  /** Each before its children. */
  readonly entries: readonly TreeItem[];
  readonly byId: ReadonlyMap<string, TreeItem>;
  /** By `ownerKey`, those with the most nodes first. */
  readonly owners: ReadonlyMap<string, TreeOwner>;
}

/** OKLCH hues, ordered so that the first few lie furthest apart. */
const HUES = [268, 160, 62, 345, 215, 118, 28, 308, 188, 92];

export const idOf = (source: string, path: string): string => `${source}:${path}`;
export const ownerKey = (name: string): string => name.toLowerCase();

/** A node whose `owners` cannot be read inherits some, which its author may not have meant. */
export const ownersLabel = ({ owners, ownersUnreadable }: MapNode): string =>
  ownersUnreadable ? "owners unreadable" : owners.join(", ") || "no owner";

function rankOwners(nodes: readonly MapNode[]): Forest["owners"] {
  const all = nodes.flatMap(({ owners }) => owners);
  const mentions = Map.groupBy(all, ownerKey);
  const ranked = [...mentions].sort(([, a], [, b]) => b.length - a.length);
  return new Map(
    ranked.map(([key, names], rank) => [key, { name: names[0] ?? key, nodes: names.length, hue: HUES[rank] }]),
  );
}

export function buildForest(nodes: readonly MapNode[]): Forest {
  const below = Map.groupBy(nodes, ({ source, parent }) => parent && idOf(source, parent));
  const entries: TreeItem[] = [];

  function addChildren(parent: TreeBranch, children: readonly MapNode[] = []): TreeBranch {
    for (const child of children.map((node) => addNode(node, parent))) {
      parent.children.push(child);
      parent.tokens += child.tokens;
      parent.nodes += child.nodes;
    }
    return parent;
  }
  function addNode(node: MapNode, parent?: TreeBranch): TreeBranch {
    const { source, path, title, tokens } = node;
    const id = idOf(source, path);
    const entry = { id, title, node, parent, depth: (parent?.depth ?? -1) + 1, children: [], tokens, nodes: 1 };
    entries.push(entry);
    return addChildren(entry, below.get(id));
  }

  const tops = below.get(undefined) ?? [];
  const allTrees = { id: "", title: "All nodes", depth: -1, children: [], tokens: 0, nodes: 0 };
  const root = tops[0] && tops.length === 1 ? addNode(tops[0]) : addChildren(allTrees, tops);
  return { root, entries, byId: new Map(entries.map((entry) => [entry.id, entry])), owners: rankOwners(nodes) };
}

/** From the root down to the branch itself. */
export function branchesTo(branch: TreeBranch | undefined): TreeBranch[] {
  return branch ? [...branchesTo(branch.parent), branch] : [];
}

function nodesOf({ node, children }: TreeBranch): MapNode[] {
  return [...(node ? [node] : []), ...children.flatMap(nodesOf)];
}

/** The tokens of a branch by first owner, the largest share first. */
export function sharesOf(branch: TreeBranch): { owner: string; tokens: number }[] {
  return [...Map.groupBy(nodesOf(branch), ({ owners: [first = ""] }) => ownerKey(first))]
    .map(([owner, nodes]) => ({ owner, tokens: nodes.reduce((sum, { tokens }) => sum + tokens, 0) }))
    .sort((a, b) => b.tokens - a.tokens);
}

export function softLinksOf({ entries, byId }: Forest, { node }: TreeItem): { to: TreeItem[]; from: TreeItem[] } {
  return {
    to: node.softLinks.flatMap((path) => byId.get(idOf(node.source, path)) ?? []),
    from: entries.filter((other) => other.node.source === node.source && other.node.softLinks.includes(node.path)),
  };
}

/** The style that paints an element in the colour of the first of these owners. */
export function ownerStyle({ owners }: Forest, [first = ""]: readonly string[]): Record<string, string> {
  const hue = owners.get(ownerKey(first))?.hue;
  return { "--hue": `${hue ?? 270}`, "--chroma": hue === undefined ? "0.08" : "1" };
}
