import type { ListResult } from "../../schema/generated/output/list.js";
import type { Session } from "../base/session.js";
import { findProject, type LevelOptions } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { listLock } from "../install/pipeline/list-lock.js";
import { inScopes } from "../install/pipeline/scopes.js";

/** What the lock says is installed. */
export async function list(session: Session & LevelOptions = {}): Promise<ListResult> {
  return inScopes(
    findProject(session),
    {},
    { failure: "warning", run: async (project) => listLock(readProjectState(project).lock) },
  );
}
