/** A tree of owned nodes. A node is plain JSON data, so that it can be cached. */
import { chainTo, joinPath, parentOf } from "../../base/paths.js";

export const NODE_FILE = "NODE.md";

export interface Member {
  readonly id: string;
  /** As written: `human`, `agent`, `personal_assistant` or `autonomous_agent` in a valid tree. */
  readonly type?: string;
  readonly role?: string;
  readonly domains: readonly string[];
}

export interface TreeNode {
  readonly path: string;
  /** A `NODE.md` speaks for its folder; any other `.md` is a leaf. */
  readonly kind: "node" | "leaf";
  /** From the frontmatter, else the first heading, else the name of the folder or file. */
  readonly title: string;
  readonly description?: string;
  readonly ownOwners: readonly string[];
  /** The effective owners, without `@`, each once whatever its case. `*` is anyone. */
  readonly owners: readonly string[];
  /** Its `owners` could not be read, so the effective ones are only inherited. A gate must not pass on them. */
  readonly ownersUnreadable?: true;
  /** The nearest `NODE.md` above; for a leaf, that of its own folder comes first. */
  readonly parent?: string;
  /** The nodes and leaves whose parent this is, sorted. */
  readonly children: readonly string[];
  /** The nodes that its soft links name. Dead links are left out. */
  readonly softLinks: readonly string[];
  /** `paths:` as written. */
  readonly paths: readonly string[];
  /** More words by which a spec names the code that it governs. */
  readonly hints?: readonly string[];
  /** Skills of its source, by the names that they have there. */
  readonly skills?: readonly string[];
  readonly decisionLocksCode: boolean;
  readonly lastReviewed?: string;
  readonly member?: Member;
  /** A leaf in a member's folder: owned and linkable, but one member's note and not the team's context. */
  readonly personal?: true;
}

export interface Tree {
  /** Sorted by path. */
  readonly nodes: ReadonlyMap<string, TreeNode>;
}

/** Root first, without the node itself. */
export function ancestorsOf(tree: Tree, path: string): TreeNode[] {
  const parent = tree.nodes.get(tree.nodes.get(path)?.parent ?? "");
  return parent ? [...ancestorsOf(tree, parent.path), parent] : [];
}

/** The node that answers for a path, which need not exist: the file itself, or else the nearest `NODE.md` above. */
export function responsibleNodeOf({ nodes }: Tree, path: string): TreeNode | undefined {
  const heads = chainTo(parentOf(path)).map((folder) => nodes.get(joinPath(folder, NODE_FILE)));
  return nodes.get(path) ?? heads.findLast((node) => node !== undefined);
}
