import type { CodeownersResult } from "../../schema/generated/output/codeowners.js";
import type { Finding } from "../../schema/generated/output.js";
import { generateCodeowners } from "../authoring/codeowners/generate.js";
import { governedPaths, governorFindings } from "../authoring/codeowners/governed.js";
import { broadestFirst, type OwnedPath, ownedPathsOfTree, ownerFindings } from "../authoring/codeowners/owned-paths.js";
import { readCodeowners } from "../authoring/codeowners/rules.js";
import { foldersOf } from "../authoring/folders.js";
import { type SaveOptions, saveFiles } from "../authoring/save.js";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { openNodeSet } from "../contracts/context/node-set.js";
import { LOCK_NAME } from "../formats/lock/lock.js";
import { readTree } from "../formats/tree/read.js";
import { type Disk, inspect } from "../install/disk/inspect.js";
import { findProject, type Project, readLockText } from "../install/disk/project.js";
import { hasErrors } from "../install/pipeline/findings.js";
import { openFolder } from "../sources/folder.js";
import { refuseSparseFiles } from "../sources/sparse.js";

export interface CodeownersOptions extends SaveOptions {
  /** Write nothing, and report an error if the file would change. */
  readonly check?: boolean;
}

function outdatedFinding(path: string): Finding {
  const message = `\`${path}\` does not match the nodes' owners`;
  return { code: "outdated", severity: "error", path, message, hint: "run `contexts codeowners`" };
}

const NOTHING_OWNED: Finding = {
  code: "nothing-owned",
  severity: "note",
  message: "no node with owners lies here or governs code here, so there is no CODEOWNERS to write",
  hint: "give a node `owners` and, to cover a project's code, `paths`",
};

async function findOwnedPaths(
  project: Project,
  disk: Disk,
  prefix: string,
  session: Session,
): Promise<{ ownedPaths: OwnedPath[]; faults: Finding[] }> {
  await refuseSparseFiles(project.root, [LOCK_NAME]);
  const snapshot = await openFolder(project.root);
  const tree = await readTree(snapshot);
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

/** Gives the nodes here, and the code that installed nodes govern, to their owners in the repo's CODEOWNERS. */
export async function codeowners(options: CodeownersOptions = {}): Promise<CodeownersResult> {
  const project = findProject(options);
  const { top = project.root, prefix = "." } = project.checkout ?? {};
  const disk = inspect(top);
  const { ownedPaths, faults } = await findOwnedPaths(project, disk, prefix, options);
  const file = await readCodeowners(disk);
  const { path } = file;
  if (hasErrors(faults)) return { path, applied: false, changes: [], findings: faults };

  const { text, findings } = generateCodeowners(file, prefix, ownedPaths);
  if (text === "" && file.text === "") {
    return { path, applied: false, changes: [], findings: [...faults, ...findings, NOTHING_OWNED] };
  }
  const isCurrent = text === file.text;
  const saved = await saveFiles(disk, isCurrent ? [] : [[path, text]], {
    ...options,
    dryRun: options.dryRun || options.check,
  });
  return {
    path,
    ...saved,
    findings: [...faults, ...findings, ...(options.check && !isCurrent ? [outdatedFinding(path)] : [])],
  };
}
