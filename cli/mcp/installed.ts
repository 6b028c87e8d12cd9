import { ContextsError } from "../../core/base/error.js";
import type { Session } from "../../core/base/session.js";
import { hasOnlyCodeowners } from "../../core/contracts/context/codeowners-file.js";
import { findProject } from "../../core/install/disk/project.js";
import { status } from "../../core/ops/status.js";
import type { StatusResult } from "../../schema/generated/output/status.js";

/** A repo that works from CODEOWNERS alone lacks nothing, so its agent must not be told to install a source. */
export async function statusIfInstalled(session: Session): Promise<StatusResult | undefined> {
  return status(session).catch(async (error: unknown) => {
    const lacksLock = error instanceof ContextsError && error.code === "no-lock";
    if (lacksLock && (await hasOnlyCodeowners(findProject(session)))) return undefined;
    throw error;
  });
}
