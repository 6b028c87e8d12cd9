/** The least that an agent needs: what is required, then what helps while the budget lasts. A node is never cut. */
import type { Excerpt, Reason, Reference } from "../../../schema/generated/output/context.js";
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
  readonly budget: number;
}

export interface NodeSelection {
  readonly chosen: readonly NodeCandidate[];
  readonly omitted: readonly NodeCandidate[];
}

function withAncestors(nodeSet: NodeSet, { node, reason }: NodeCandidate): NodeCandidate[] {
  return [
    ...ancestorNodes(nodeSet, node).map((ancestor): NodeCandidate => ({ node: ancestor, reason: "ancestor" })),
    { node, reason },
  ];
}

/** One from each in turn, so that neither list starves the other. */
function interleave<T>(a: readonly T[], b: readonly T[]): T[] {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, index) => [a[index], b[index]])
    .flat()
    .filter((item) => item !== undefined);
}

export function selectNodes(
  nodeSet: NodeSet,
  { required, preferred = [], matches = [], budget }: NodeRequest,
): NodeSelection {
  // A node that is wanted for itself keeps that reason, even where it is first met as an ancestor.
  const reasons = new Map([...preferred, ...required].map(({ node, reason }) => [node, reason]));
  const chosen = new Map<ContextNode, Reason>();
  const omitted = new Map<ContextNode, Reason>();
  let left = budget;

  function offer(group: readonly NodeCandidate[], isRequired = false): void {
    const fresh = group.filter(({ node }) => !chosen.has(node));
    const cost = fresh.reduce((sum, { node }) => sum + node.tokens, 0);
    const into = isRequired || cost <= left ? chosen : omitted;
    if (into === chosen) left -= cost;
    for (const { node, reason } of fresh) if (!into.has(node)) into.set(node, reasons.get(node) ?? reason);
  }
  const related = (from: Iterable<ContextNode>, key: "softLinks" | "children", reason: Reason): NodeCandidate[] =>
    [...from].flatMap((owner) => nodesAtPaths(nodeSet, owner, owner[key]).map((node) => ({ node, reason })));

  for (const candidate of required) offer(withAncestors(nodeSet, candidate), true);
  for (const candidate of preferred) offer(withAncestors(nodeSet, candidate));
  const nearestFirst = [
    ...new Set([...required.toReversed(), ...preferred].map(({ node }) => node)),
    ...[...chosen.keys()].reverse(),
  ];
  const found = matches.map((node): NodeCandidate => ({ node, reason: "match" }));
  for (const candidate of interleave(found, related(nearestFirst, "softLinks", "soft-link"))) offer([candidate]);
  for (const { node, reason } of related(required.map((candidate) => candidate.node).reverse(), "children", "child")) {
    if (!omitted.has(node) && !node.personal) omitted.set(node, reason);
  }
  const listed = (nodes: Map<ContextNode, Reason>): NodeCandidate[] =>
    [...nodes].map(([node, reason]) => ({ node, reason }));
  return { chosen: listed(chosen), omitted: listed(omitted).filter(({ node }) => !chosen.has(node)) };
}

export function toReference({
  node: { source, path, file, title, description, tokens },
  reason,
}: NodeCandidate): Reference {
  return { source, path, file, title, description, reason, tokens };
}

export async function toExcerpt(nodeSet: NodeSet, candidate: NodeCandidate): Promise<Excerpt> {
  return { ...toReference(candidate), text: await nodeSet.passage(candidate.node) };
}
