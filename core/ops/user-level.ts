import type { ListResult } from "../../schema/generated/output/list.js";
import type { StatusResult } from "../../schema/generated/output/status.js";
import { findUserProject, readLockText } from "../install/disk/project.js";
import { USER_RECORDS } from "../install/disk/user-places.js";
import { list } from "./list.js";
import { status } from "./status.js";

export interface UserLevel {
  /** The folder of the manifest and the lock, absolute. */
  readonly folder: string;
  readonly installed: ListResult;
  readonly status: StatusResult;
}

/** What the user-level lock lists, and whether the disk matches it. `undefined` if there is no such lock. */
export async function userLevel(): Promise<UserLevel | undefined> {
  const project = findUserProject();
  if (readLockText(project) === undefined) return undefined;
  const folder = project.places.locate(USER_RECORDS);
  return { folder, installed: await list({ global: true }), status: await status({ global: true }) };
}
