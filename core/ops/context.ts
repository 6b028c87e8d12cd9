import type { ContextResult } from "../../schema/generated/output/context.js";
import { depthOf } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { mappedAt, nodeRequestAt } from "../contracts/context/at-paths.js";
import { openNodeSetHere } from "../contracts/context/node-set.js";
import { handWrittenAt, requestedPaths } from "../contracts/context/project-paths.js";
import { DEFAULT_TOKEN_BUDGET, selectNodes, selectSkills, totalTokens } from "../contracts/context/selection.js";
import { findProject } from "../install/disk/project.js";
import { absentCacheFinding } from "../install/pipeline/findings.js";

export interface ContextOptions extends Session {
  /** Files and folders, from the working directory, which is the default. They need not exist. */
  readonly paths?: readonly string[];
  /** Also the paths that changed since this ref's merge base. */
  readonly changed?: string;
  readonly query?: string;
  /** In tokens. What governs the paths is given even if it costs more. */
  readonly budget?: number;
  /** Select as under this tag, without switching to it. */
  readonly tag?: string;
}

const MAX_MATCHES = 12;

/** The least that an agent needs at some paths. The same lock, own text and options always give the same result. */
export async function context(options: ContextOptions = {}): Promise<ContextResult> {
  const { query, tag, budget = DEFAULT_TOKEN_BUDGET } = options;
  const project = findProject(options);
  const [nodeSet, paths] = await Promise.all([
    openNodeSetHere(project, options, tag),
    requestedPaths(project, options),
  ]);
  const texts = [...(await mappedAt(nodeSet, paths)), ...handWrittenAt(project, nodeSet, paths, tag)];
  texts.sort((a, b) => depthOf(a.file) - depthOf(b.file));
  const matches =
    query === undefined
      ? []
      : await (await import("../contracts/context/search.js")).searchNodes(nodeSet, query, MAX_MATCHES);
  const request = { ...nodeRequestAt(nodeSet, paths), matches, budget };
  const { excerpts: nodes, omitted } = await selectNodes(nodeSet, texts, request);
  const tokens = totalTokens(nodes);
  const findings = (nodeSet.installed?.absent ?? []).map(absentCacheFinding);
  if (tokens > budget) {
    const message = `what governs these paths costs ${tokens} tokens, more than the budget of ${budget}`;
    findings.push({ code: "over-budget", severity: "note", message });
  }
  return { paths, budget, tokens, nodes, omitted, skills: await selectSkills(nodeSet, request, options), findings };
}
