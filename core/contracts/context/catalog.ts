/** A tree's nodes without their text, as plain data that the store keeps under the digest of the tree's files. */
import { sha256 } from "../../base/hash.js";
import { readSourceTree } from "../../formats/manifest/source-tree.js";
import { resolveSoftLink } from "../../formats/tree/build.js";
import type { NodeText } from "../../formats/tree/frontmatter.js";
import type { Tree, TreeNode } from "../../formats/tree/tree.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { countTokens, type LinkTargets, nodePassage } from "./passage.js";

export interface CatalogNode extends TreeNode {
  /** What it costs to read. */
  readonly tokens: number;
  readonly sha256: string;
  /** Where its frontmatter ends. */
  readonly bodyOffset: number;
  /** What could not be read in its frontmatter, and its dead soft links. Absent if all is well. */
  readonly faults?: readonly string[];
}

export interface ContextNode extends CatalogNode {
  /** `source:path`. */
  readonly id: string;
  readonly source: string;
  /** Where an agent opens it, from the project's root. */
  readonly file: string;
}

/** Nodes, and the way to their text. */
export interface Nodes {
  /** By id; each source's nodes sorted by path. */
  readonly nodes: ReadonlyMap<string, ContextNode>;
  /** Changes whenever a node does. */
  readonly key: string;
  /** A node's file as it is pinned. */
  read(node: ContextNode): Promise<string>;
  /** A node as it is printed for an agent. */
  passage(node: ContextNode): Promise<string>;
}

export interface Catalog {
  readonly nodes: readonly CatalogNode[];
  /** The files beside the nodes, which links may lead to. */
  readonly others: readonly string[];
}

/** One source's tree. */
export interface SourceTree {
  readonly source: string;
  readonly catalog: Catalog;
  readonly projectPathOf: LinkTargets["projectPathOf"];
  readonly key: string;
  read(node: CatalogNode): Promise<Buffer>;
}

function faultsOf({ nodes }: Tree, { notes, meta }: NodeText): string[] {
  const dead = meta.softLinks.filter((link) => !resolveSoftLink(nodes, link));
  return [
    ...notes.filter(({ code }) => code !== "old-dialect").map(({ line, message }) => `line ${line}: ${message}`),
    ...dead.map((link) => `the soft link \`${link}\` leads to no node`),
  ];
}

export async function buildCatalog(
  snapshot: Snapshot,
  projectPathOf: LinkTargets["projectPathOf"],
  count = countTokens,
): Promise<Catalog> {
  const tree = await readSourceTree(snapshot);
  if (!tree) return { nodes: [], others: [] };
  const targets: LinkTargets = { has: (path) => snapshot.has(path), projectPathOf };
  const nodes = [...tree.nodes.values()].map((node) => {
    const text = tree.texts.get(node.path) as NodeText;
    const { body, bodyOffset } = text;
    const faults = faultsOf(tree, text);
    return {
      ...node,
      tokens: count(nodePassage(node, body, targets)),
      sha256: sha256(snapshot.read(node.path)),
      bodyOffset,
      ...(faults.length > 0 && { faults }),
    };
  });
  return { nodes, others: snapshot.paths.filter((path) => !tree.nodes.has(path)) };
}
