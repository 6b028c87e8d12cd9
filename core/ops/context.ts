import type { ContextResult, Excerpt } from "../../schema/generated/output/context.js";
import { depthOf } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { mappedAt, nodeRequestAt } from "../contracts/context/at-paths.js";
import { type NodeSet, openNodeSetHere } from "../contracts/context/node-set.js";
import { toOwnExcerpt } from "../contracts/context/own-excerpts.js";
import { DEFAULT_TOKEN_BUDGET, selectNodes, toExcerpt, toReference } from "../contracts/context/selection.js";
import { ownTextLookup, wholePaths } from "../install/disk/own-text-lookup.js";
import { createOwnTextReader } from "../install/disk/own-text-reader.js";
import { findProject, insideProject, type Project } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { absentCacheFinding } from "../install/pipeline/findings.js";

export interface ContextOptions extends Session {
  /** Files and folders, from the working directory, which is the default. They need not exist. */
  readonly paths?: readonly string[];
  /** Also the paths that changed since this ref's merge base. */
  readonly changed?: string;
  readonly query?: string;
  /** In tokens. What governs the paths is given even if it costs more. */
  readonly budget?: number;
  /** Select as under this profile, without switching to it. */
  readonly tag?: string;
}

const MAX_MATCHES = 12;

async function pathsOf(project: Project, { paths = [], changed }: ContextOptions): Promise<string[]> {
  const typed = paths.map((path) => insideProject(project, path));
  if (changed === undefined) return typed.length > 0 ? typed : [insideProject(project, ".")];
  const { mergeBase, pathsChangedSince, requireCheckout } = await import("../sources/git/history.js");
  const checkout = requireCheckout(project.checkout, "`--changed`");
  return [...typed, ...(await pathsChangedSince(checkout, await mergeBase(checkout, changed)))];
}

/** In a tree repo, the paths are the tree's and only its nodes apply. */
function handWrittenAt(
  project: Project,
  { installed }: NodeSet,
  paths: readonly string[],
  { tag }: ContextOptions,
): Excerpt[] {
  if (!installed) return [];
  const replaced = tag === undefined ? [] : [readProjectState(project).lock];
  const textsAt = createOwnTextReader(
    ownTextLookup(project.root, installed.lock, wholePaths([installed.lock, ...replaced])),
  );
  return [...new Map(paths.flatMap(textsAt).map((text) => [text.path, text])).values()].map(toOwnExcerpt);
}

/** The least that an agent needs at some paths. The same lock, own text and options always give the same result. */
export async function context(options: ContextOptions = {}): Promise<ContextResult> {
  const { query, budget = DEFAULT_TOKEN_BUDGET } = options;
  const project = findProject(options);
  const [nodeSet, paths] = await Promise.all([
    openNodeSetHere(project, options, options.tag),
    pathsOf(project, options),
  ]);
  const mapped = [...(await mappedAt(nodeSet, paths)), ...handWrittenAt(project, nodeSet, paths, options)].sort(
    (a, b) => depthOf(a.file) - depthOf(b.file),
  );
  const matches =
    query === undefined
      ? []
      : await (await import("../contracts/context/search.js")).searchNodes(nodeSet, query, MAX_MATCHES);
  const { chosen, omitted } = selectNodes(nodeSet, {
    ...nodeRequestAt(nodeSet, paths),
    matches: matches.map(({ node }) => node),
    budget: budget - mapped.reduce((sum, { tokens }) => sum + tokens, 0),
  });

  const nodes = [...mapped, ...(await Promise.all(chosen.map((candidate) => toExcerpt(nodeSet, candidate))))];
  const tokens = nodes.reduce((sum, node) => sum + node.tokens, 0);
  const findings = (nodeSet.installed?.absent ?? []).map(absentCacheFinding);
  if (tokens > budget) {
    findings.push({
      code: "over-budget",
      severity: "note",
      message: `what governs these paths costs ${tokens} tokens, more than the budget of ${budget}`,
    });
  }
  return { paths, budget, tokens, nodes, omitted: omitted.map(toReference), findings };
}
