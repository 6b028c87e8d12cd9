import type { Excerpt, Reason, Reference } from "../../schema/generated/output/context.js";
import type { Session } from "../base/session.js";
import { findNode } from "../contracts/context/find-node.js";
import { nodesAtPaths, openNodeSetHere } from "../contracts/context/node-set.js";
import { toExcerpt, toReference } from "../contracts/context/selection.js";
import { findProject } from "../install/disk/project.js";

export interface ReadNodeOptions extends Session {
  /** A link to the node in installed text, its file, `source:path`, or its path or folder in the tree. */
  readonly path: string;
}

export interface ReadNodeResult {
  readonly node: Excerpt;
  /** Its children and soft links. */
  readonly related: readonly Reference[];
}

/** One node as it is pinned. */
export async function readNode(options: ReadNodeOptions): Promise<ReadNodeResult> {
  const project = findProject(options);
  const nodeSet = await openNodeSetHere(project, options);
  const node = findNode(project, nodeSet, options.path);
  const references = (paths: readonly string[], reason: Reason): Reference[] =>
    nodesAtPaths(nodeSet, node, paths).flatMap((other) => (other.personal ? [] : toReference(other, reason)));
  const children = node.children.filter((path) => !node.softLinks.includes(path));
  return {
    node: await toExcerpt(nodeSet, node, "match"),
    related: [...references(node.softLinks, "soft-link"), ...references(children, "child")],
  };
}
