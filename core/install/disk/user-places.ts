/**
 * The root of the user-level install is the home folder. Unlike a project, it has parts that lie elsewhere: a variable
 * moves a tool's folder, and a symlink leads into a dotfiles repo.
 */
import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { leadsTo, statOf } from "../../base/files.js";
import { chainTo } from "../../base/paths.js";
import { getOrAdd, getOwn } from "../../base/records.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { movedPaths, USER_FOLDERS, userOwnedPaths } from "../../tools/user-level.js";

/** The folder of the manifest and the lock. It stands for the system's config folder. */
export const USER_RECORDS = ".config/contexts";

export interface UserPlaces {
  /** Where a path from the home folder really is, absolute. Only the person's own symlinks are followed. */
  locate(path: string): string;
  /** Whether this is one of the person's own files or folders, which may be a symlink or lie anywhere. */
  isOwn(path: string): boolean;
  /** Whether one of those is a symlink that leads to this path. */
  isLinkedTo(path: string): boolean;
  /** Whether this is a tool's folder that a variable names. */
  isMoved(path: string): boolean;
}

export const homeFolder = (): string => leadsTo(path.resolve(homedir()));

/** macOS has two customs. Command-line tools and dotfiles repos keep to `~/.config`, so the other counts only if it is in use. */
function recordsFolderOf(home: string): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const chosen = XDG_CONFIG_HOME || (process.platform === "win32" && APPDATA);
  if (chosen) return path.resolve(chosen, "contexts");
  const native = `${home}/Library/Application Support/contexts`;
  return process.platform === "darwin" && fs.existsSync(native) ? native : `${home}/${USER_RECORDS}`;
}

export function findUserPlaces(home: string): UserPlaces {
  const moved = { ...movedPaths(home, process.env, fs.existsSync), [USER_RECORDS]: recordsFolderOf(home) };
  const records = [LOCK_NAME, ...MANIFEST_NAMES].map((name) => `${USER_RECORDS}/${name}`);
  const own = new Set([...userOwnedPaths(), USER_RECORDS, ...records]);

  function named(file: string): string {
    const start = chainTo(file).findLast((above) => getOwn(moved, above));
    return start ? path.resolve(getOwn(moved, start) + file.slice(start.length)) : path.join(home, file);
  }
  const known = new Map<string, string>();
  const real = (file: string): string => getOrAdd(known, file, () => leadsTo(named(file)));
  function locate(file: string): string {
    const start = chainTo(file).findLast((above) => own.has(above));
    return start ? real(start) + file.slice(start.length) : `${home}/${file}`;
  }
  return {
    locate,
    isOwn: (file) => own.has(file),
    isLinkedTo: (file) => [...own].some((link) => real(link) === locate(file) && statOf(named(link))?.isSymbolicLink()),
    isMoved: (file) => Object.values(USER_FOLDERS).includes(file) && named(file) !== path.join(home, file),
  };
}
