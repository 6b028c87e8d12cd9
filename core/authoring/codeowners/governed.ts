/** The paths that get owners: a tree's own nodes, and the code that installed nodes govern. */
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { joinPath, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { type Governor, governorsOf } from "../../contracts/context/governance.js";
import { ancestorNodes, type ContextNode, type NodeSet, openNodeSet } from "../../contracts/context/node-set.js";
import {
  anyFileIn,
  escapeGlob,
  filePattern,
  folderPatternOf,
  parsePattern,
  sampleOf,
} from "../../formats/codeowners/pattern.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { readSourceTree } from "../../formats/manifest/source-tree.js";
import { distinctOwners } from "../../formats/tree/build.js";
import type { Disk } from "../../install/disk/inspect.js";
import { type Project, readLockText } from "../../install/disk/project.js";
import { openFolder } from "../../sources/folder.js";
import { refuseSparseFiles } from "../../sources/sparse.js";
import { foldersOf } from "../folders.js";
import { broadestFirst, lineOwners, type OwnedPath, ownedPathsOfTree, ownerFindings } from "./owned-paths.js";

interface Line {
  readonly pattern: string;
  /** From the project's root. */
  readonly file: string;
}

/** Takes a path from the project's root. */
type IsFolder = (path: string) => boolean;

/** Enough for any list of extensions, and an end to braces that multiply. */
const MAX_ALTERNATIVES = 1024;

/** CODEOWNERS has no `{a,b}`. */
function expandBraces(glob: string): string[] {
  const globs = [glob];
  for (let at = 0; at < globs.length; ) {
    const [, before, choices, after] = /^(.*)\{([^{},]*,[^{}]*)\}(.*)$/.exec(globs[at] as string) ?? [];
    if (choices === undefined) at++;
    else globs.splice(at, 1, ...choices.split(",").map((choice) => `${before}${choice}${after}`));
    if (globs.length > MAX_ALTERNATIVES) {
      throw new ContextsError("too-large", `\`${glob}\` has more than ${MAX_ALTERNATIVES} alternatives`, {
        hint: "write it with fewer braces",
      });
    }
  }
  return globs;
}

function linesOf(isFolder: IsFolder, prefix: string, { folder, glob }: Governor): Line[] {
  const scope = joinPath(prefix, folder);
  if (glob === undefined) {
    // What is not a folder today may be a file, and a pattern without the last slash matches both.
    return isFolder(folder)
      ? [{ pattern: folderPatternOf(scope), file: anyFileIn(folder) }]
      : [{ pattern: filePattern(scope), file: folder }];
  }
  return expandBraces(relativePath(folder, glob)).map((tail) => {
    const pattern = `${scope === "." ? "/" : folderPatternOf(scope)}${escapeGlob(tail.replaceAll(/\*{3,}/g, "*"))}`;
    return { pattern, file: relativePath(prefix, sampleOf(parsePattern(pattern) ?? [])) };
  });
}

/** The project lies in the folder `prefix` of the repo. Nodes that tie share a line. */
function governedPaths({ nodes, governors }: NodeSet, isFolder: IsFolder, prefix: string): OwnedPath[] {
  const byFolder = new Map<string, Governor[]>();
  for (const governor of governors) append(byFolder, governor.folder, governor);
  return [...byFolder].flatMap(([folder, here]) => {
    const lines = new Map(
      here.flatMap((governor) => linesOf(isFolder, prefix, governor)).map((line) => [line.pattern, line.file]),
    );
    const decided = [...lines].map(([pattern, file]) => ({ pattern, file, deciding: governorsOf(here, file) }));
    // `*.test.ts` is also a `*.ts`, so it has more governors and must come later.
    const narrowness = ({ deciding }: (typeof decided)[number]): number => deciding.filter(({ glob }) => glob).length;
    return decided
      .sort((a, b) => narrowness(a) - narrowness(b))
      .flatMap(({ pattern, file, deciding }) => {
        const owners = distinctOwners(deciding.flatMap(({ node }) => nodes.get(node)?.owners ?? []));
        if (owners.length === 0) return [];
        const name = deciding[0]?.node ?? folder;
        const [scope, inRepo] = [joinPath(prefix, folder), joinPath(prefix, file)];
        return { name, owners: lineOwners(owners), pattern, scope, file: inRepo, reclaim: pattern };
      });
  });
}

/** Faults of the governing nodes, and of those that they inherit owners from. */
function governorFindings(nodeSet: NodeSet): Finding[] {
  const deciding = nodeSet.governors.flatMap((governor) => {
    const node = nodeSet.nodes.get(governor.node) as ContextNode;
    const chain = [...ancestorNodes(nodeSet, node), node];
    const nearest = chain.findLastIndex(({ kind, ownOwners }) => kind === "node" && ownOwners.length > 0);
    return chain.slice(Math.max(0, nearest));
  });
  return [...new Set(deciding)].flatMap((node) => ownerFindings(node.id, node));
}

export async function findOwnedPaths(
  project: Project,
  disk: Disk,
  prefix: string,
  session: Session,
): Promise<{ ownedPaths: OwnedPath[]; faults: Finding[] }> {
  await refuseSparseFiles(project.root, [LOCK_NAME]);
  const snapshot = await openFolder(project.root);
  const tree = await readSourceTree(snapshot);
  const nodeSet = readLockText(project) === undefined ? undefined : await openNodeSet(project, session);
  if (!tree && !nodeSet) {
    throw new ContextsError("no-lock", `there is no lock and no tree in \`${project.root}\``, {
      hint: "start a tree with `contexts init`, or install one with `contexts add <source>`",
    });
  }
  // In a project, markdown that lies under no `NODE.md` is its own documentation.
  const nodes = [...(tree?.nodes.values() ?? [])].filter(({ kind, parent }) => !nodeSet || kind === "node" || parent);
  const folders = foldersOf(snapshot.paths);
  const isFolder = (path: string): boolean => folders.has(path) || disk.folder(joinPath(prefix, path)) === "present";
  return {
    ownedPaths: broadestFirst([
      ...ownedPathsOfTree(nodes, prefix),
      ...(nodeSet ? governedPaths(nodeSet, isFolder, prefix) : []),
    ]),
    faults: [...nodes.flatMap((node) => ownerFindings(node.path, node)), ...(nodeSet ? governorFindings(nodeSet) : [])],
  };
}
