import type { ToolTokens } from "../../schema/generated/output/why.js";
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { governorsOf, nodeId } from "../contracts/context/governance.js";
import { type NodeSet, nodeSetOf, teamNodeSetOf } from "../contracts/context/node-set.js";
import { findProject, insideProject } from "../install/disk/project.js";
import { readStateOrEmpty } from "../install/disk/project-state.js";
import type { LoadedPart } from "../install/loading/part.js";
import { tokensByTool } from "../install/loading/tokens.js";
import { readPrivately } from "../install/pipeline/scopes.js";
import { loadedText } from "./loaded-text.js";

export interface PathOptions extends Session {
  /** A file or folder, from the project's root. It need not exist. */
  readonly path: string;
  /** By default, the tool that loads the most there. */
  readonly tool?: string;
}

export interface OwnedPart extends LoadedPart {
  /** The id of the team's node that it comes from. */
  readonly node?: string;
  /** Absent if its source is out of reach. */
  readonly owners?: readonly string[];
}

export interface PathResult {
  readonly tool: string;
  readonly tools: readonly ToolTokens[];
  readonly parts: readonly OwnedPart[];
  /** Why owners are lacking. */
  readonly findings: readonly Finding[];
}

/** A node names its owners, and a file of the project has those of its place. */
function withOwners(part: LoadedPart, nodeSet: NodeSet | undefined): OwnedPart {
  if (!nodeSet) return part;
  const { source = "local", path, scope } = part;
  const node = nodeSet.nodes.get(nodeId(source, path));
  if (node) return { ...part, owners: node.owners, node: scope ? undefined : node.id };
  const governors = source === "local" && !scope ? governorsOf(nodeSet.governors, path) : [];
  return { ...part, owners: [...new Set(governors.flatMap((one) => nodeSet.nodes.get(one.node)?.owners ?? []))] };
}

/** All that one tool loads at a path, with the owners of each part. It needs no lock. */
export async function readPath(options: PathOptions): Promise<PathResult> {
  const project = findProject(options);
  const tools = await tokensByTool(project, insideProject({ ...project, cwd: project.root }, options.path));
  const tool = options.tool ?? tools.reduce((most, one) => (one.tokens > most.tokens ? one : most)).name;
  const { parts } = await loadedText({ ...options, cwd: project.root, tool });
  const { value: personal, findings } = await readPrivately(project, (state) => nodeSetOf(state, options));
  const team = await teamNodeSetOf(readStateOrEmpty(project), options).catch((thrown: unknown): undefined => {
    if (!(thrown instanceof ContextsError)) throw thrown;
    findings.push({ code: thrown.code, severity: "warning", message: thrown.message, hint: thrown.hint });
  });
  const owned = parts.map((part) => withOwners(part, part.scope === "private" ? (personal ?? team) : team));
  return { tool, tools, parts: owned, findings };
}
