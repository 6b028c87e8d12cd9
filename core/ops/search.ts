import type { Reference } from "../../schema/generated/output/context.js";
import type { Session } from "../base/session.js";
import { type NodeSet, nodeSetOf, openNodeSetHere } from "../contracts/context/node-set.js";
import { withOwnTextNodes } from "../contracts/context/own-text-nodes.js";
import { interleave, toReference } from "../contracts/context/selection.js";
import { findProject } from "../install/disk/project.js";
import { readPrivately } from "../install/pipeline/scopes.js";

export interface SearchOptions extends Session {
  readonly query: string;
  readonly limit?: number;
}

export interface SearchResult {
  /** Best first. */
  readonly matches: readonly Reference[];
  /** How many more match than the limit allows. */
  readonly omitted: number;
}

export const DEFAULT_MATCHES = 10;

/** The words of a text that `search` takes for those of a query, such as `retries` for `retry`. */
export async function wordsFound(text: string, query: string): Promise<string[]> {
  return query === "" ? [] : (await import("../contracts/context/search.js")).matchingWords(text, query);
}

/** The nodes that match some words, without their text. */
export async function search(options: SearchOptions): Promise<SearchResult> {
  const { query, limit = DEFAULT_MATCHES } = options;
  const project = findProject(options);
  const { searchNodes } = await import("../contracts/context/search.js");
  const matchesIn = async (nodeSet: NodeSet): Promise<Reference[]> =>
    (await searchNodes(nodeSet, query)).map(({ node }) => toReference(node, "match"));
  const team = await matchesIn(await withOwnTextNodes(await openNodeSetHere(project, options)));
  const { value = [] } = await readPrivately(project, async (state) => matchesIn(await nodeSetOf(state, options)));
  const personal = value.map((match): Reference => ({ ...match, scope: "private" }));
  // The scores of two indexes cannot be compared.
  const all = interleave(team, personal);
  return { matches: all.slice(0, limit), omitted: Math.max(0, all.length - limit) };
}
