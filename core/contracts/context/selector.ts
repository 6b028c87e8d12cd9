/** What `context` selects from the sources of one scope. */
import type { ContextResult, Excerpt } from "../../../schema/generated/output/context.js";
import type { Finding } from "../../../schema/generated/output.js";
import { depthOf } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { absentCacheFinding } from "../../install/pipeline/findings.js";
import { mappedAt, nodeRequestAt } from "./at-paths.js";
import { nodeId } from "./governance.js";
import type { NodeSet } from "./node-set.js";
import { withOwnTextNodes } from "./own-text-nodes.js";
import { selectNodes, selectSkills } from "./selection.js";

export type Selection = Pick<ContextResult, "nodes" | "omitted" | "skills" | "findings">;

/** The budget is in tokens. */
export type Selector = (budget: number) => Promise<Selection>;

const MAX_MATCHES = 12;

function moreMatchesFinding(count: number): Finding {
  const message = `left out ${count} weaker ${count === 1 ? "match" : "matches"} for the query`;
  return { code: "more-matches", severity: "note", message, hint: "use other words to find them" };
}

export async function createSelector(
  nodeSet: NodeSet,
  paths: readonly string[],
  options: Session & { readonly query?: string },
  handWritten: readonly Excerpt[] = [],
): Promise<Selector> {
  const { query } = options;
  const texts = [...(await mappedAt(nodeSet, paths)), ...handWritten];
  texts.sort((a, b) => depthOf(a.file) - depthOf(b.file));
  const given = texts.map(({ file }) => file);
  const searched = query === undefined ? nodeSet : await withOwnTextNodes(nodeSet, given);
  const found = query === undefined ? [] : await (await import("./search.js")).searchNodes(searched, query);
  const matches = found.flatMap(({ node, isWeak }) => (isWeak ? [] : node)).slice(0, MAX_MATCHES);
  const request = { ...nodeRequestAt(nodeSet, paths), matches };
  const skills = await selectSkills(nodeSet, request, options);
  const findings = (nodeSet.installed?.absent ?? []).map(absentCacheFinding);
  return async (budget) => {
    const { excerpts: nodes, omitted } = await selectNodes(searched, texts, { ...request, budget });
    const named = new Set([...nodes, ...omitted].map(({ source, path }) => nodeId(source, path)));
    const unnamed = found.filter(({ node }) => !named.has(node.id)).length;
    return { nodes, omitted, skills, findings: unnamed > 0 ? [...findings, moreMatchesFinding(unnamed)] : findings };
  };
}
