import type { Excerpt, Reason, Reference } from "../../schema/generated/output/context.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { findNode } from "../contracts/context/find-node.js";
import { type NodeSet, nodeSetOf, nodesAtPaths, openNodeSetHere } from "../contracts/context/node-set.js";
import { ruleTextsOf, withOwnTextNodes } from "../contracts/context/own-text-nodes.js";
import { toExcerpt, toReference, totalTokens } from "../contracts/context/selection.js";
import { findProject, type Project } from "../install/disk/project.js";
import { readPrivately } from "../install/pipeline/scopes.js";

export interface ReadNodeOptions extends Session {
  /** A link to the node in installed text, its file, `source:path`, or its path or folder in the tree. */
  readonly path: string;
}

export interface ReadNodeResult {
  readonly node: Excerpt;
  /** Its children and soft links. */
  readonly related: readonly Reference[];
}

async function readFrom(project: Project, nodeSet: NodeSet, typed: string): Promise<ReadNodeResult> {
  const node = findNode(project, nodeSet, typed);
  const { scope } = project;
  const references = (paths: readonly string[], reason: Reason): Reference[] =>
    nodesAtPaths(nodeSet, node, paths).flatMap((other) =>
      other.personal ? [] : { ...toReference(other, reason), scope },
    );
  const children = node.children.filter((path) => !node.softLinks.includes(path));
  const own = await toExcerpt(nodeSet, node, "match");
  const texts = [own, ...ruleTextsOf(project, nodeSet, node)];
  return {
    node: { ...own, text: texts.map(({ text }) => text).join("\n\n"), tokens: totalTokens(texts), scope },
    related: [...references(node.softLinks, "soft-link"), ...references(children, "child")],
  };
}

/** One node as it is pinned. A path that both have is the team's. */
export async function readNode(options: ReadNodeOptions): Promise<ReadNodeResult> {
  const project = findProject(options);
  const team = await withOwnTextNodes(await openNodeSetHere(project, options));
  try {
    return await readFrom(project, team, options.path);
  } catch (error) {
    if (!(error instanceof ContextsError) || error.code !== "usage") throw error;
    const { value } = await readPrivately(project, async (state) =>
      readFrom(state.project, await nodeSetOf(state, options), options.path),
    );
    if (!value) throw error;
    return value;
  }
}
