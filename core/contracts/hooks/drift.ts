/**
 * The part of `status` that is cheap enough for every session: each target's text and each local layer is hashed, and
 * each link is read. It calls `fs` directly, as `Disk` costs twice the system calls.
 */
import fs from "node:fs";
import { ContextsError } from "../../base/error.js";
import { ifPossible } from "../../base/files.js";
import { sha256, withLf } from "../../base/hash.js";
import { instructionBlock } from "../../install/disk/instruction-block.js";
import { importLine } from "../../install/disk/layout.js";
import type { WatchedFile } from "./session-data.js";

export interface DriftedFile {
  readonly path: string;
  readonly target: string | undefined;
}

function hasContent(file: string, hash: string): boolean {
  const isSame = ifPossible(() => {
    if (sha256(fs.readFileSync(file, "utf8")) === hash) return true;
    const bytes = fs.readFileSync(file);
    return sha256(bytes) === hash || sha256(withLf(bytes)) === hash;
  });
  return isSame ?? false;
}

function hasBlock(file: string, hash: string): boolean {
  try {
    return sha256(instructionBlock(file).read(ifPossible(() => fs.readFileSync(file, "utf8")) ?? "") ?? "") === hash;
  } catch (error) {
    if (error instanceof ContextsError) return false;
    throw error;
  }
}

export function findDriftedFiles(root: string, watched: readonly WatchedFile[]): DriftedFile[] {
  return watched.flatMap(({ path, sha256: hash, target, isBlock, links = [] }) => {
    if (!(isBlock ? hasBlock : hasContent)(`${root}/${path}`, hash)) {
      // A sparse checkout leaves whole folders out.
      if (target !== undefined && !fs.existsSync(`${root}/${target}`)) return [];
      return { path: (!isBlock && links[0]?.[0]) || path, target };
    }
    // A checkout that cannot hold links has copies in their place, or files that import the folder's own.
    const isRight = ([link, value]: readonly [string, string]): boolean =>
      ifPossible(() => fs.readlinkSync(`${root}/${link}`)) === value ||
      hasContent(`${root}/${link}`, hash) ||
      hasContent(`${root}/${link}`, sha256(importLine(value)));
    return links.filter((link) => !isRight(link)).map(([link]) => ({ path: link, target }));
  });
}
