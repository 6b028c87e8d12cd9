/** The least that an agent needs: what is required, then what helps while the budget lasts. A node is never cut. */
import type { Excerpt, NodeSkill, Reason, Reference } from "../../../schema/generated/output/context.js";
import type { Session } from "../../base/session.js";
import { ancestorNodes, type ContextNode, type NodeSet, nodesAtPaths } from "./node-set.js";

export const DEFAULT_TOKEN_BUDGET = 8000;

export interface NodeCandidate {
  readonly node: ContextNode;
  readonly reason: Reason;
}

export interface NodeRequest {
  /** Chosen with their ancestors, whatever they cost. */
  readonly required: readonly NodeCandidate[];
  /** Chosen with their ancestors, before any soft link. */
  readonly preferred?: readonly NodeCandidate[];
  /** Best first. */
  readonly matches?: readonly ContextNode[];
  /** In tokens. */
  readonly budget?: number;
}

export interface NodeSelection {
  readonly excerpts: Excerpt[];
  readonly omitted: Reference[];
}

export const totalTokens = (texts: readonly { tokens: number }[]): number =>
  texts.reduce((sum, { tokens }) => sum + tokens, 0);

/** One from each in turn, so that neither list uses up the budget alone. */
export function interleave<T>(a: readonly T[], b: readonly T[]): T[] {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, index) => [a[index], b[index]])
    .flat()
    .filter((item) => item !== undefined);
}

/** `given` are texts that are not nodes. They come first, and count against the budget. */
export async function selectNodes(nodeSet: NodeSet, given: Excerpt[], request: NodeRequest): Promise<NodeSelection> {
  const { required, preferred = [], matches = [], budget = DEFAULT_TOKEN_BUDGET } = request;
  // A node that is wanted for itself keeps that reason, even where it is first met as an ancestor.
  const reasons = new Map([...preferred, ...required].map(({ node, reason }) => [node, reason]));
  const chosen = new Map<ContextNode, Reason>();
  const omitted = new Map<ContextNode, Reason>();
  let left = budget - totalTokens(given);

  const withAncestors = (candidate: NodeCandidate): NodeCandidate[] => [
    ...ancestorNodes(nodeSet, candidate.node).map((node): NodeCandidate => ({ node, reason: "ancestor" })),
    candidate,
  ];
  function offer(group: readonly NodeCandidate[], isRequired = false): void {
    const fresh = group.filter(({ node }) => !chosen.has(node));
    const cost = totalTokens(fresh.map(({ node }) => node));
    const into = isRequired || cost <= left ? chosen : omitted;
    if (into === chosen) left -= cost;
    for (const { node, reason } of fresh) if (!into.has(node)) into.set(node, reasons.get(node) ?? reason);
  }
  const related = (from: Iterable<ContextNode>, key: "softLinks" | "children", reason: Reason): NodeCandidate[] =>
    [...from].flatMap((owner) => nodesAtPaths(nodeSet, owner, owner[key]).map((node) => ({ node, reason })));

  for (const candidate of required) offer(withAncestors(candidate), true);
  for (const candidate of preferred) offer(withAncestors(candidate));
  const nearestFirst = [
    ...new Set([...required.toReversed(), ...preferred].map(({ node }) => node)),
    ...[...chosen.keys()].reverse(),
  ];
  const found = matches.map((node): NodeCandidate => ({ node, reason: "match" }));
  for (const candidate of interleave(found, related(nearestFirst, "softLinks", "soft-link"))) offer([candidate]);
  for (const { node, reason } of related(required.map((candidate) => candidate.node).reverse(), "children", "child")) {
    if (!omitted.has(node) && !node.personal) omitted.set(node, reason);
  }
  const excerpts = await Promise.all([...chosen].map(([node, reason]) => toExcerpt(nodeSet, node, reason)));
  return {
    excerpts: [...given, ...excerpts],
    omitted: [...omitted].flatMap(([node, reason]) => (chosen.has(node) ? [] : toReference(node, reason))),
  };
}

/** The skills that these nodes and their ancestors name, whatever the budget. `undefined` if there are none. */
export async function selectSkills(
  nodeSet: NodeSet,
  { required, preferred = [] }: NodeRequest,
  session: Session,
): Promise<NodeSkill[] | undefined> {
  const naming = [...required, ...preferred].flatMap(({ node }) =>
    [...ancestorNodes(nodeSet, node), node].filter(({ skills }) => skills),
  );
  if (naming.length === 0) return undefined;
  return (await import("./node-skills.js")).describeSkills(naming, nodeSet.installed?.projectState, session);
}

export function toReference(
  { source, path, file, title, description, tokens }: ContextNode,
  reason: Reason,
): Reference {
  return { source, path, file, title, description, reason, tokens };
}

export async function toExcerpt(nodeSet: NodeSet, node: ContextNode, reason: Reason): Promise<Excerpt> {
  return { ...toReference(node, reason), text: await nodeSet.passage(node) };
}
