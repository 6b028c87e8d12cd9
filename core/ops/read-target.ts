import type { DiffResult, FileDiff } from "../../schema/generated/output/diff.js";
import type { LayerSummary } from "../../schema/generated/output/list.js";
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError } from "../base/error.js";
import { chainTo, joinPath } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { nodeId } from "../contracts/context/governance.js";
import { openInstalledTrees } from "../contracts/context/installed-trees.js";
import { nodeSetOf } from "../contracts/context/node-set.js";
import { foundAt, isInPlace } from "../install/disk/found.js";
import { knownLinkSupport } from "../install/disk/link-support.js";
import { findProject } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { outputsOfTarget, shownAs } from "../install/disk/wanted-outputs.js";
import { measureFolders } from "../install/pipeline/chain-size.js";
import { findTarget, readTargetTexts, type TargetTexts } from "../install/pipeline/target-texts.js";
import { diff } from "./diff.js";

export interface TargetOptions extends Session {
  /** As the lock names it. */
  readonly target: string;
}

export interface TargetResult {
  /** Only a layer that is a node has owners. */
  readonly layers: readonly (LayerSummary & { readonly owners?: readonly string[] })[];
  /** The folders in which an agent there loads a file, from the root down. */
  readonly chain: readonly { readonly folder: string; readonly bytes: number; readonly isTarget: boolean }[];
  /** What its links lead to now, edits included. */
  readonly texts: TargetTexts;
  readonly diffs: readonly FileDiff[];
  /** Why owners or diffs are lacking, if a source is out of reach. */
  readonly findings: readonly Finding[];
}

export interface CompareTagOptions extends TargetOptions {
  readonly tag: string;
}

export interface Comparison {
  readonly pinned: string;
  /** Absent if the folder gets no context under that tag. */
  readonly tagged?: string;
}

/** One target as an agent finds it. */
export async function readTarget(options: TargetOptions): Promise<TargetResult> {
  const { target } = options;
  const projectState = readProjectState(findProject(options));
  const { project, disk, lock } = projectState;
  const locked = findTarget(projectState, target);
  const outputs = outputsOfTarget(lock, target, locked, knownLinkSupport(disk));
  const texts = readTargetTexts(disk, target, locked, outputs);
  const edited = outputs
    .filter((output) => foundAt(disk, output).kind === "file" && !isInPlace(disk, output))
    .map((output) => shownAs(output, [lock]));

  const findings = new Map<string, Finding>();
  function withoutSource(thrown: unknown): undefined {
    if (!(thrown instanceof ContextsError)) throw thrown;
    const { code, message, hint } = thrown;
    findings.set(message, { code, severity: "warning", message, hint });
  }
  const [nodeSet, edits, { sizeOf }] = await Promise.all([
    nodeSetOf(projectState, options).catch(withoutSource),
    edited.length > 0 ? diff({ ...options, cwd: project.root, paths: edited }).catch(withoutSource) : undefined,
    measureFolders(project, lock),
  ]);
  return {
    layers: locked.layers.map((layer) => ({
      ...layer,
      owners: nodeSet?.nodes.get(nodeId(layer.source, layer.path))?.owners,
    })),
    chain: chainTo(target)
      .map((folder) => ({ folder, bytes: sizeOf(folder), isTarget: lock.targets.has(folder) }))
      .filter(({ bytes }) => bytes > 0),
    texts,
    diffs: edits?.diffs ?? [],
    findings: [...findings.values()],
  };
}

/** A target's text as it is pinned, and as `update --tag` would leave it. */
export async function compareTag(options: CompareTagOptions): Promise<Comparison> {
  const { target, tag } = options;
  const projectState = readProjectState(findProject(options));
  findTarget(projectState, target);
  const now = await openInstalledTrees(projectState, options, undefined);
  const then = await openInstalledTrees(projectState, options, tag);
  return {
    pinned: (await now.rendered(target)).toString(),
    tagged: then.lock.targets.has(target) ? (await then.rendered(target)).toString() : undefined,
  };
}

/** What `sync` would do to the text of a target that is `outdated`. */
export async function previewSync(options: TargetOptions): Promise<DiffResult> {
  const project = findProject(options);
  const { linkAs } = findTarget(readProjectState(project), options.target);
  const paths = linkAs.map((name) => joinPath(options.target, name));
  return diff({ ...options, cwd: project.root, paths, sync: true });
}

/** The edits of one installed file, which is named from the project's root. */
export async function readEdits(options: Session & { readonly path: string }): Promise<DiffResult> {
  return diff({ ...options, cwd: findProject(options).root, paths: [options.path] });
}
