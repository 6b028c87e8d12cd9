/** Governed paths that hold no code. Only history tells one that is gone from one that is meant for another project. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { chainTo, parentOf } from "../../base/paths.js";
import { shortCommit } from "../../base/words.js";
import { isFileGlob, matchesGlob, patternsOf } from "../../contracts/context/governance.js";
import type { ContextNode } from "../../contracts/context/node-set.js";
import { inProjectFolderOf } from "../../install/disk/local-layer.js";
import { folderPattern, isGlob } from "../../install/resolve/folders.js";
import { type LoggedCommit, logOf } from "../../sources/git/log.js";
import { type DriftContext, dayOf, driftFinding } from "./context.js";

interface PathEntry {
  readonly pattern: string;
  /** Absent for a mapping whose node, if it has one, the lock does not name. */
  readonly node?: ContextNode;
}

interface Removal {
  readonly commit: LoggedCommit;
  /** The file that left, and where it went if it was renamed. */
  readonly file: string;
  readonly to?: string;
}

function pathEntriesIn({ nodeSet, lock }: DriftContext): PathEntry[] {
  const written = [...nodeSet.nodes.values()].flatMap((node) =>
    patternsOf(node, lock.sources.get(node.source)?.request.remap).map((pattern) => ({
      pattern: isFileGlob(pattern) ? pattern : folderPattern(pattern),
      node,
    })),
  );
  const mapped = nodeSet.governors
    .map(({ node, folder }) => ({ pattern: folder, node: nodeSet.nodes.get(node) }))
    .filter(({ node }) => node?.paths.length === 0);
  const named = new Set([...written, ...mapped].map(({ pattern }) => folderPattern(pattern)));
  const watched = [...lock.sources.values()].flatMap(({ folders = {} }) => Object.keys(folders));
  const others = [...new Set([...lock.targets.keys(), ...watched])].filter((pattern) => !named.has(pattern));
  return [...written, ...mapped, ...others.map((pattern) => ({ pattern }))];
}

/** The last removal at or below each path, newest first. */
async function findRemovals({ checkout, isContext }: DriftContext): Promise<Map<string, Removal>> {
  const removals = new Map<string, Removal>();
  for (const commit of await logOf(checkout, ["--name-status", "--find-renames", "--diff-filter=DR"])) {
    for (const { path, from } of commit.touches) {
      const removal = { commit, file: from ?? path, to: from && path };
      if (isContext(removal.file)) continue;
      for (const above of chainTo(removal.file)) if (!removals.has(above)) removals.set(above, removal);
    }
  }
  return removals;
}

function firstMatch(paths: ReadonlySet<string> | ReadonlyMap<string, unknown>, pattern: string): string | undefined {
  if (!isGlob(pattern)) return paths.has(pattern) ? pattern : undefined;
  const stem = pattern.replace(/[*?{].*/s, "");
  for (const path of paths.keys()) if (path.startsWith(stem) && matchesGlob(pattern, path)) return path;
  return undefined;
}

function gonePath(context: DriftContext, { pattern, node }: PathEntry, { commit, file, to }: Removal): VerifyFinding {
  const event = to ? `moved \`${file}\` to \`${to}\`` : `deleted \`${file}\``;
  return driftFinding(context, node, "paths", {
    kind: "tree-stale",
    code: "gone-path",
    message: `\`${pattern}\` is gone: ${shortCommit(commit.id)} ${event} on ${dayOf(commit.time)}`,
    hint: "correct the path in the source, or `remap` it in `contexts.yml`",
    evidence: { path: pattern, commit: commit.id },
  });
}

/** A source that many projects share names the folders of them all, so there this is a guess. */
function unknownPath(context: DriftContext, { pattern, node }: PathEntry): VerifyFinding[] {
  const source = node && context.lock.sources.get(node.source);
  if (!source) return [];
  const isOwn = inProjectFolderOf(context.checkout.folder, source.request, source) !== undefined;
  if (!isOwn && !context.present.has(parentOf(pattern))) return [];
  const drift = driftFinding(context, node, "paths", {
    kind: "tree-wrong",
    code: "unknown-path",
    severity: isOwn ? "error" : "note",
    message: `no commit of this project has had code at \`${pattern}\``,
    hint: isOwn ? "check its spelling" : "check its spelling, unless it is meant for another project",
    evidence: { path: pattern },
  });
  return [drift];
}

export async function findMissingPaths(context: DriftContext): Promise<VerifyFinding[]> {
  const empty = pathEntriesIn(context).filter(({ pattern }) => firstMatch(context.present, pattern) === undefined);
  if (empty.length === 0) return [];
  const removals = await findRemovals(context);
  return empty.flatMap((pathEntry) => {
    const removal = removals.get(firstMatch(removals, pathEntry.pattern) ?? "");
    return removal ? gonePath(context, pathEntry, removal) : unknownPath(context, pathEntry);
  });
}
