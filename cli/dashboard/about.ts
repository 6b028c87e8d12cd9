import path from "node:path";
import { statOf } from "../../core/base/files.js";
import type { Session } from "../../core/base/session.js";
import { LOCK_NAME } from "../../core/formats/lock/lock.js";
import { NODE_FILE } from "../../core/formats/tree/tree.js";
import { findProject } from "../../core/install/disk/project.js";

export interface About {
  readonly name: string;
  readonly recursive: boolean;
  /** The view that shows when the address names none. */
  readonly home: "context" | "tree";
}

export function about(session: Session, recursive: boolean): About {
  const { root } = findProject(session);
  const has = (name: string): boolean => statOf(path.join(root, name)) !== undefined;
  const isTreeRepo = !recursive && has(NODE_FILE) && !has(LOCK_NAME);
  return { name: path.basename(root), recursive, home: isTreeRepo ? "tree" : "context" };
}
