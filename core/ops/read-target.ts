import type { DiffResult, FileDiff } from "../../schema/generated/output/diff.js";
import type { LayerSummary } from "../../schema/generated/output/list.js";
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError } from "../base/error.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { chainTo, joinPath, pathFault, relativePath } from "../base/paths.js";
import { append } from "../base/records.js";
import type { Session } from "../base/session.js";
import { nodeId } from "../contracts/context/governance.js";
import { openInstalledTrees } from "../contracts/context/installed-trees.js";
import { nodeSetOf } from "../contracts/context/node-set.js";
import { namesInUse, type Target } from "../formats/lock/lock.js";
import { foundAt, isInPlace } from "../install/disk/found.js";
import type { Disk } from "../install/disk/inspect.js";
import { knownLinkSupport } from "../install/disk/link-support.js";
import { realPathOf } from "../install/disk/local-layer.js";
import type { Output } from "../install/disk/output.js";
import { findProject } from "../install/disk/project.js";
import { type ProjectState, readProjectState } from "../install/disk/project-state.js";
import { outputsOfTarget, shownAs } from "../install/disk/wanted-outputs.js";
import { measureFolders } from "../install/pipeline/chain-size.js";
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
  /** What its links lead to now, edits included. Names that read alike share a text; those that cannot be read lack one. */
  readonly texts: readonly { readonly names: readonly string[]; readonly text?: string }[];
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

function findTarget({ lock }: ProjectState, target: string): Target {
  const locked = lock.targets.get(target);
  if (locked) return locked;
  throw new ContextsError("usage", `\`${target}\` is not a target`, { hint: "`contexts list` shows those that are" });
}

/** A link that someone has aimed out of the project is not followed. */
function fileBehind({ disk }: ProjectState, link: string): string | undefined {
  const real = realPathOf(disk.root, link);
  return real !== undefined && !pathFault(real) && disk.at(real).kind === "file" ? real : undefined;
}

/** The link names, with the own file's name where tools take that for one of them, as `.claude/CLAUDE.md`. */
function namesOnDisk(disk: Disk, target: string, locked: Target, outputs: readonly Output[]): Set<string> {
  const paths = outputs.flatMap(({ role, path }) => (role === "entry" ? path : []));
  const names = namesInUse(locked).filter((name) => {
    const path = joinPath(target, name);
    return paths.includes(path) || disk.at(path).kind !== "absent";
  });
  return new Set([...names, ...paths.map((path) => relativePath(target, path))]);
}

/** One target as an agent finds it. */
export async function readTarget(options: TargetOptions): Promise<TargetResult> {
  const { target } = options;
  const projectState = readProjectState(findProject(options));
  const { project, disk, lock } = projectState;
  const locked = findTarget(projectState, target);
  const namesByText = new Map<string | undefined, string[]>();
  const outputs = outputsOfTarget(lock, target, locked, knownLinkSupport(disk));
  for (const name of namesOnDisk(disk, target, locked, outputs)) {
    const file = fileBehind(projectState, joinPath(target, name));
    const bytes = file === undefined ? undefined : disk.read(file);
    // One more file's worth is for the project's own text.
    checkSize(joinPath(target, name), bytes?.length ?? 0, LIMITS.contextFileBytes * (locked.layers.length + 1));
    append(namesByText, bytes?.toString(), name);
  }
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
    texts: [...namesByText].map(([text, names]) => ({ names, text })),
    diffs: edits?.diffs ?? [],
    findings: [...findings.values()],
  };
}

/** A target's text as it is pinned, and as `update --tag` would leave it. */
export async function compareTag(options: CompareTagOptions): Promise<Comparison> {
  const { target, tag } = options;
  const projectState = readProjectState(findProject(options));
  findTarget(projectState, target);
  const [now, then] = [
    await openInstalledTrees(projectState, options, undefined),
    await openInstalledTrees(projectState, options, tag),
  ];
  return {
    pinned: (await now.rendered(target)).toString(),
    tagged: then.lock.targets.has(target) ? (await then.rendered(target)).toString() : undefined,
  };
}

/** What `sync` would do to the text of a target that is `outdated`. */
export async function previewSync(options: TargetOptions): Promise<DiffResult> {
  const project = findProject(options);
  const paths = findTarget(readProjectState(project), options.target).linkAs.map((name) =>
    joinPath(options.target, name),
  );
  return diff({ ...options, cwd: project.root, paths, sync: true });
}
