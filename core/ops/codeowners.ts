import type { CodeownersResult } from "../../schema/generated/output/codeowners.js";
import type { Finding } from "../../schema/generated/output.js";
import { generateCodeowners } from "../author/codeowners/generate.js";
import { governedHoldings, governorFindings } from "../author/codeowners/governed.js";
import { broadestFirst, type Holding, ownerFindings, treeHoldings } from "../author/codeowners/holdings.js";
import { readCodeowners } from "../author/codeowners/rules.js";
import { foldersOf } from "../author/folders.js";
import { type SaveOptions, saveFiles } from "../author/save.js";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { type Disk, inspect } from "../disk/inspect.js";
import { findProject, type Project, readLockText } from "../disk/project.js";
import { LOCK_NAME } from "../lock/lock.js";
import { openLibrary } from "../select/library.js";
import { openFolder } from "../source/folder.js";
import { refuseSparseFiles } from "../source/sparse.js";
import { readTree } from "../tree/read.js";
import { hasErrors } from "./flow/findings.js";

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

async function findHoldings(
  project: Project,
  disk: Disk,
  prefix: string,
  session: Session,
): Promise<{ holdings: Holding[]; faults: Finding[] }> {
  await refuseSparseFiles(project.root, [LOCK_NAME]);
  const snapshot = await openFolder(project.root);
  const tree = await readTree(snapshot);
  const library = readLockText(project) === undefined ? undefined : await openLibrary(project, session);
  if (!tree && !library) {
    throw new ContextsError("no-lock", `there is no lock and no tree in \`${project.root}\``, {
      hint: "start a tree with `contexts init`, or install one with `contexts add <source>`",
    });
  }
  // In a project, markdown that lies under no `NODE.md` is its own documentation.
  const nodes = [...(tree?.nodes.values() ?? [])].filter(({ kind, parent }) => !library || kind === "node" || parent);
  const folders = foldersOf(snapshot.paths);
  const isFolder = (path: string): boolean => folders.has(path) || disk.folder(joinPath(prefix, path)) === "present";
  return {
    holdings: broadestFirst([
      ...treeHoldings(nodes, prefix),
      ...(library ? governedHoldings(library, isFolder, prefix) : []),
    ]),
    faults: [...nodes.flatMap((node) => ownerFindings(node.path, node)), ...(library ? governorFindings(library) : [])],
  };
}

/** Gives the nodes here, and the code that installed nodes govern, to their owners in the repo's CODEOWNERS. */
export async function codeowners(options: CodeownersOptions = {}): Promise<CodeownersResult> {
  const project = findProject(options);
  const { top = project.root, prefix = "." } = project.checkout ?? {};
  const disk = inspect(top);
  const { holdings, faults } = await findHoldings(project, disk, prefix, options);
  const file = await readCodeowners(disk);
  const { path } = file;
  if (hasErrors(faults)) return { path, applied: false, changes: [], findings: faults };

  const { text, findings } = generateCodeowners(file, prefix, holdings);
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
