/** A command that changes a project first takes up what other worktrees, and the team, did to the private sources. */

import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { PRIVATE_JOURNAL } from "../disk/layout.js";
import { findPrivateProject } from "../disk/private-project.js";
import { hasSharedLock, hidesRecords } from "../disk/private-records.js";
import { findProject, type LevelOptions, type Project } from "../disk/project.js";
import type { CatchUpOptions } from "./catch-up.js";
import { NO_CHANGES } from "./plan.js";

export async function inProject(
  options: CatchUpOptions & LevelOptions,
  run: (project: Project) => Promise<ChangesResult>,
): Promise<ChangesResult> {
  const found = findProject(options);
  const { root, checkout, scope } = found;
  if (!checkout || scope) return run(found);
  const hasTraces = hasSharedLock(checkout) || statOf(`${root}/${PRIVATE_JOURNAL}`) !== undefined;
  const mayBeBehind = hidesRecords(checkout) || (hasTraces && !findPrivateProject(found));
  if (!mayBeBehind) return run(found);
  const { catchUp } = await import("./catch-up.js");
  const { project = found, changes = [], backups = [], findings = [] } = await catchUp(found, checkout, options);
  const result = await run(project).catch((error) => {
    // Catching up has removed all that was installed, which leaves the command nothing to do.
    if (changes.length > 0 && error instanceof ContextsError && error.code === "no-lock") return NO_CHANGES;
    throw error;
  });
  return {
    ...result,
    changes: [...changes, ...result.changes],
    backups: [...backups, ...result.backups],
    findings: [...findings, ...result.findings],
  };
}
