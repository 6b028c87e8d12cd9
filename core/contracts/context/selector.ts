/** What `context` selects from the sources of one scope. */
import type { ContextResult, Excerpt } from "../../../schema/generated/output/context.js";
import { depthOf } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { absentCacheFinding } from "../../install/pipeline/findings.js";
import { mappedAt, nodeRequestAt } from "./at-paths.js";
import type { NodeSet } from "./node-set.js";
import { withOwnTextNodes } from "./own-text-nodes.js";
import { selectNodes, selectSkills } from "./selection.js";

export type Selection = Pick<ContextResult, "nodes" | "omitted" | "skills" | "findings">;

/** The budget is in tokens. */
export type Selector = (budget: number) => Promise<Selection>;

const MAX_MATCHES = 12;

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
  const matches =
    query === undefined ? [] : await (await import("./search.js")).searchNodes(searched, query, MAX_MATCHES);
  const request = { ...nodeRequestAt(nodeSet, paths), matches };
  const skills = await selectSkills(nodeSet, request, options);
  const findings = (nodeSet.installed?.absent ?? []).map(absentCacheFinding);
  return async (budget) => {
    const { excerpts: nodes, omitted } = await selectNodes(searched, texts, { ...request, budget });
    return { nodes, omitted, skills, findings };
  };
}
