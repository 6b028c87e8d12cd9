import path from "node:path";
import { statOf } from "../../core/base/files.js";
import type { Session } from "../../core/base/session.js";
import { codeownersOnDisk } from "../../core/contracts/context/codeowners-file.js";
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
  const project = findProject(session);
  const has = (name: string): boolean => statOf(path.join(project.root, name)) !== undefined;
  const isOwnTree = !recursive && !has(LOCK_NAME) && (has(NODE_FILE) || codeownersOnDisk(project) !== undefined);
  return { name: path.basename(project.root), recursive, home: isOwnTree ? "tree" : "context" };
}
