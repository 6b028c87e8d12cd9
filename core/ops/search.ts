import type { Reference } from "../../schema/generated/output/context.js";
import type { Session } from "../base/session.js";
import { openNodeSetHere } from "../contracts/context/node-set.js";
import { toReference } from "../contracts/context/selection.js";
import { findProject } from "../install/disk/project.js";

export interface SearchOptions extends Session {
  readonly query: string;
  readonly limit?: number;
}

export interface SearchResult {
  /** Best first. */
  readonly matches: readonly Reference[];
}

export const DEFAULT_MATCHES = 10;

/** The nodes that match some words, without their text. */
export async function search(options: SearchOptions): Promise<SearchResult> {
  const { query, limit = DEFAULT_MATCHES } = options;
  const nodeSet = await openNodeSetHere(findProject(options), options);
  const matches = await (await import("../contracts/context/search.js")).searchNodes(nodeSet, query, limit);
  return { matches: matches.map((node) => toReference(node, "match")) };
}
