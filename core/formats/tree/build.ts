/** Joins parsed nodes into a tree: parents, effective owners, soft links and members. */
import { joinPath, nameOf, normalizePath, parentOf } from "../../base/paths.js";
import { sortedEntries } from "../../base/records.js";
import { firstHeading } from "../markdown/blocks.js";
import { resolveDestination } from "../markdown/destination.js";
import type { NodeText } from "./frontmatter.js";
import type { NodeMeta } from "./meta.js";
import { NODE_FILE, type Tree, type TreeNode } from "./tree.js";

type Texts = ReadonlyMap<string, NodeText>;
type UnlinkedNode = { -readonly [Key in keyof TreeNode]: TreeNode[Key] } & { children: string[] };

export function buildTree(texts: Texts): Tree {
  const nodes = new Map(sortedEntries(texts).map(([path, text]) => [path, toUnlinkedNode(path, text, texts)]));
  for (const node of nodes.values()) {
    nodes.get(node.parent ?? "")?.children.push(node.path);
    node.owners = effectiveOwners(node, nodes);
  }
  return { nodes };
}

/** The node that a soft link names: a file, or a folder with a `NODE.md`, from the tree's root. */
export function resolveSoftLink(nodes: ReadonlyMap<string, unknown>, link: string): string | undefined {
  const rooted = link.startsWith("/") ? link.slice(1) : link;
  if (nodes.has(rooted)) return rooted;
  const path = resolveDestination(NODE_FILE, normalizePath(link))?.path;
  if (path === undefined || link.startsWith("#")) return undefined;
  return [path, joinPath(path, NODE_FILE)].find((candidate) => nodes.has(candidate));
}

function toUnlinkedNode(path: string, { meta, body }: NodeText, texts: Texts): UnlinkedNode {
  const kind = nameOf(path) === NODE_FILE ? "node" : "leaf";
  const folder = parentOf(path);
  const name = kind === "node" && folder !== "." ? nameOf(folder) : nameOf(path).slice(0, -".md".length);
  const softLinks = new Set(meta.softLinks.map((link) => resolveSoftLink(texts, link)));
  const node: UnlinkedNode = {
    path,
    kind,
    title: meta.title ?? firstHeading(body) ?? name,
    ownOwners: meta.owners === "unreadable" ? [] : distinctOwners(meta.owners),
    owners: [],
    children: [],
    softLinks: [...softLinks].filter((link) => link !== undefined),
    paths: meta.paths,
    decisionLocksCode: meta.decisionLocksCode,
  };
  const parent = findParent(path, texts);
  if (parent) node.parent = parent;
  if (meta.description) node.description = meta.description;
  if (meta.hints.length > 0) node.hints = meta.hints;
  if (meta.skills.length > 0) node.skills = meta.skills;
  if (meta.lastReviewed) node.lastReviewed = meta.lastReviewed;
  if (meta.owners === "unreadable") node.ownersUnreadable = true;
  const { type, role, domains } = meta;
  if (kind === "node" && isMember(path, meta)) {
    node.member = { id: name, ...(type && { type }), ...(role && { role }), domains };
  }
  if (kind === "leaf" && parent && isMember(parent, texts.get(parent)?.meta)) node.personal = true;
  return node;
}

function findParent(path: string, texts: Texts): string | undefined {
  for (let folder = parentOf(path); ; folder = parentOf(folder)) {
    const candidate = joinPath(folder, NODE_FILE);
    if (candidate !== path && texts.has(candidate)) return candidate;
    if (folder === ".") return undefined;
  }
}

/** A node's owners replace its parent's, and a leaf's add to them. */
function effectiveOwners(node: TreeNode, nodes: Tree["nodes"]): readonly string[] {
  const parent = nodes.get(node.parent ?? "");
  if (!parent || (node.kind === "node" && node.ownOwners.length > 0)) return node.ownOwners;
  const inherited = effectiveOwners(parent, nodes);
  return node.ownOwners.length === 0 ? inherited : distinctOwners([...inherited, ...node.ownOwners]);
}

export function distinctOwners(owners: readonly string[]): string[] {
  const seen = new Set<string>();
  return owners.filter((owner) => !seen.has(owner.toLowerCase()) && seen.add(owner.toLowerCase()));
}

/** `members/<id>/NODE.md`, or one further down that says what type of member it is, such as a person's assistant. */
function isMember(path: string, meta: NodeMeta | undefined): boolean {
  if (!path.startsWith("members/")) return false;
  const depth = path.split("/").length;
  return depth === 3 || (depth > 3 && meta?.type !== undefined);
}
