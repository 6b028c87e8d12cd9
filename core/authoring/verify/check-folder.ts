/** A folder may be a source, a project, or both. Each gets its own checks. */

import { basename } from "node:path";
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import type { Session } from "../../base/session.js";
import { type Project, readLockText } from "../../install/disk/project.js";
import { tryParseLock } from "../../install/disk/read-lockfile.js";
import { byPathAndLine } from "../../install/trust/finding.js";
import { openFolder } from "../../sources/folder.js";
import { checkIfSource, nothingToVerify, type SourceReport } from "./check.js";
import type { TextEdit } from "./text-edit.js";

export interface FolderReport {
  /** Sorted by path and line. */
  readonly findings: readonly VerifyFinding[];
  readonly source: SourceReport | undefined;
  /** How many texts for agents a project has, if any. */
  readonly texts: number | undefined;
  /** By file, the edits that follow a rename in own text. */
  readonly renames: ReadonlyMap<string, readonly TextEdit[]>;
}

export async function checkFolder(project: Project, session: Session): Promise<FolderReport> {
  const snapshot = await openFolder(project.root);
  const source = await checkIfSource(snapshot, basename(project.root));
  // A source is verified whatever the state of its own lock, which is for `status` to report.
  const isProject = !source?.isDeclared || tryParseLock(project, readLockText(project)) !== undefined;
  const ofTexts = isProject
    ? await (await import("../stale/check.js")).checkTexts(project, snapshot, session)
    : undefined;
  if (!source && !ofTexts) throw nothingToVerify();
  const findings = [...(source?.findings ?? []), ...(ofTexts?.findings ?? [])].sort(byPathAndLine);
  return { findings, source, texts: ofTexts?.texts, renames: ofTexts?.renames ?? new Map() };
}
