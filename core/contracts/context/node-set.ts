/** The nodes that a project has installed, or that a tree repo holds, with what they govern. */

import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { memoizeOn } from "../../base/memoize.js";
import { chainTo, joinPath, parentOf } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { decodeText } from "../../base/text.js";
import type { CodeownersFile } from "../../formats/codeowners/file.js";
import { LOCAL, type Manifest } from "../../formats/manifest/manifest.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { inProjectFolderOf } from "../../install/disk/local-layer.js";
import { hasOnlyPrivateSources } from "../../install/disk/private-project.js";
import { fromRoot, type Project, readLockText, readManifest, readManifestText } from "../../install/disk/project.js";
import { type ProjectState, readProjectState, readStateOrEmpty } from "../../install/disk/project-state.js";
import { withAddedNodes } from "./added-nodes.js";
import type { Catalog, ContextNode, Nodes, SourceTree } from "./catalog.js";
import { currentCodeowners } from "./codeowners-file.js";
import { findGovernors, type Governor, nodeId, sortGovernors } from "./governance.js";
import { type InstalledTrees, openInstalledTrees } from "./installed-trees.js";
import { nodePassage } from "./passage.js";

export type { ContextNode };

export interface NodeSet extends Nodes {
  /** Shallow to deep. */
  readonly governors: readonly Governor[];
  /** Absent for a tree repo. */
  readonly installed?: InstalledTrees;
  /** Set if a CODEOWNERS file gives the owners. */
  readonly codeowners?: { readonly findings: readonly Finding[] };
}

/** The source of a rule's node is its CODEOWNERS file. */
export const isRuleNode = ({ source, file }: Pick<ContextNode, "source" | "file">): boolean => source === file;

const othersIn = memoizeOn(({ others }: Catalog) => new Set(others));

function assemble(sourceTrees: readonly SourceTree[]): Nodes {
  const nodes = new Map<string, ContextNode>();
  for (const { source, catalog, projectPathOf } of sourceTrees) {
    for (const node of catalog.nodes) {
      const id = nodeId(source, node.path);
      nodes.set(id, Object.assign(node, { id, source, file: projectPathOf(node.path) }));
    }
  }
  const sourceTreeOf = ({ source }: ContextNode): SourceTree =>
    sourceTrees.find((sourceTree) => sourceTree.source === source) as SourceTree;
  const read = async (node: ContextNode): Promise<string> => decodeText(node.file, await sourceTreeOf(node).read(node));

  // The contracts of a plan share their ancestors.
  const passage = memoizeOn(async (node: ContextNode): Promise<string> => {
    const { catalog, projectPathOf } = sourceTreeOf(node);
    const has = (path: string): boolean => nodes.has(nodeId(node.source, path)) || othersIn(catalog).has(path);
    return nodePassage(node, (await read(node)).slice(node.bodyOffset), { has, projectPathOf });
  });
  return { nodes, key: sourceTrees.map(({ source, key }) => `${source} ${key}`).join(" "), read, passage };
}

/** The nodes that these paths of a node's own tree name. */
export function nodesAtPaths({ nodes }: NodeSet, { source }: ContextNode, paths: readonly string[]): ContextNode[] {
  return paths.flatMap((path) => nodes.get(nodeId(source, path)) ?? []);
}

/** Root first, without the node itself. */
export function ancestorNodes(nodeSet: NodeSet, node: ContextNode): ContextNode[] {
  const parentOfNode = ({ source, parent }: ContextNode): ContextNode | undefined =>
    parent ? nodeSet.nodes.get(nodeId(source, parent)) : undefined;
  const ancestors: ContextNode[] = [];
  for (let above = parentOfNode(node); above; above = parentOfNode(above)) ancestors.push(above);
  return ancestors.reverse();
}

/** The nodes of a lock, which need not be the one on disk. With `tag`, as they would be under that tag. */
export async function nodeSetOf(projectState: ProjectState, session: Session, tag?: string): Promise<NodeSet> {
  const installed = await openInstalledTrees(projectState, session, tag);
  const nodeSet = assemble(installed.sourceTrees);
  return { ...nodeSet, installed, governors: findGovernors(installed.lock, nodeSet.nodes) };
}

/** CODEOWNERS gives the owners where no installed node governs anything, unless the manifest says which does. */
export async function withCodeowners(
  nodeSet: NodeSet,
  { checkout }: Project,
  manifest: Pick<Manifest, "owners"> | undefined,
  read: () => Promise<CodeownersFile | undefined>,
): Promise<NodeSet> {
  const owners = manifest?.owners ?? (nodeSet.governors.length > 0 ? "tree" : "codeowners");
  const file = owners === "codeowners" ? await read() : undefined;
  if (file) {
    const { nodes, governors, findings } = (await import("./codeowners-nodes.js")).ruleNodesOf(file, checkout?.prefix);
    // The installed nodes keep their text and their locks.
    const all = sortGovernors([...nodeSet.governors, ...governors]);
    return { ...withAddedNodes(nodeSet, nodes), governors: all, codeowners: { findings } };
  }
  if (manifest?.owners !== "codeowners") return nodeSet;
  throw new ContextsError(
    "invalid-manifest",
    "the manifest says `owners: codeowners`, but there is no CODEOWNERS file",
    {
      hint: "commit a `.github/CODEOWNERS`, or take `owners` out of the manifest",
    },
  );
}

/** The team's nodes: those of its lock, and the rules of CODEOWNERS where they apply. */
export async function teamNodeSetOf(projectState: ProjectState, session: Session, tag?: string): Promise<NodeSet> {
  const { project } = projectState;
  const [nodeSet, owners] = await Promise.all([nodeSetOf(projectState, session, tag), readOwnersSetting(project)]);
  return withCodeowners(nodeSet, project, owners, () => currentCodeowners(project));
}

/** A manifest that lacks the key is not parsed. */
async function readOwnersSetting(project: Project): Promise<Pick<Manifest, "owners"> | undefined> {
  const mayHaveKey = /\bowners["']?\s*:\s*["']?(?:codeowners|tree)\b/.test(readManifestText(project).text ?? "");
  return mayHaveKey ? (await readManifest(project)).manifest : undefined;
}

/** The trees that the project has installed. */
export function openNodeSet(project: Project, session: Session, tag?: string): Promise<NodeSet> {
  return nodeSetOf(readProjectState(project), session, tag);
}

function noNodesError({ root }: Project): ContextsError {
  const message = `\`${root}\` has neither a \`contexts.lock\` nor a \`${NODE_FILE}\`, and no CODEOWNERS file`;
  return new ContextsError("no-lock", message, {
    hint: "install a tree with `contexts add <source>`, or start one with `contexts init`",
  });
}

/** In a tree repo each `NODE.md` governs its own folder. */
async function openTreeAt(project: Project, folder: string): Promise<NodeSet> {
  const { openFolder } = await import("../../sources/folder.js");
  const { workingCatalog } = await import("./working-catalog.js");
  const absolute = `${project.root}/${folder}`;
  const snapshot = await openFolder(absolute);
  const projectPathOf = (path: string): string => joinPath(folder, path);
  const catalog = await workingCatalog(absolute, snapshot, projectPathOf);
  if (catalog.nodes.length === 0) throw noNodesError(project);
  const key = catalog.nodes.map(({ path, sha256 }) => `${path} ${sha256}`).join("\n");
  const nodeSet = assemble([
    { source: LOCAL, catalog, projectPathOf, key, read: async ({ path }) => snapshot.read(path) },
  ]);
  const governors = [...nodeSet.nodes.values()].map(({ id, kind, file }) => ({
    node: id,
    folder: kind === "node" ? parentOf(file) : file,
  }));
  return { ...nodeSet, governors: sortGovernors(governors) };
}

/** The tree that holds the working directory, unless the project installs it; otherwise the trees that the team has installed. */
export async function openNodeSetHereOrEmpty(project: Project, session: Session, tag?: string): Promise<NodeSet> {
  const above = chainTo(fromRoot(project, ".")).filter((folder) => !folder.startsWith(".contexts"));
  const folder = above.find((candidate) => statOf(`${project.root}/${candidate}/${NODE_FILE}`));
  if (folder !== undefined && readLockText(project) === undefined && tag === undefined) {
    return openTreeAt(project, folder);
  }
  const projectState = tag === undefined ? readStateOrEmpty(project) : readProjectState(project);
  const isInstalled = [...projectState.lock.sources.values()].some(
    (source) => inProjectFolderOf(project.root, source.request, source) === folder,
  );
  return folder === undefined || isInstalled || tag !== undefined
    ? teamNodeSetOf(projectState, session, tag)
    : openTreeAt(project, folder);
}

/** For a command that is about the nodes themselves. */
export async function openNodeSetHere(project: Project, session: Session): Promise<NodeSet> {
  const nodeSet = await openNodeSetHereOrEmpty(project, session);
  if (nodeSet.nodes.size > 0 || readLockText(project) !== undefined || hasOnlyPrivateSources(project)) return nodeSet;
  throw noNodesError(project);
}
