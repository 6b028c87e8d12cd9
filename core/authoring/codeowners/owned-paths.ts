/** What the nodes say about who owns which files, in the terms of CODEOWNERS. */
import type { Finding } from "../../../schema/generated/output.js";
import { depthOf, joinPath, parentOf } from "../../base/paths.js";
import { quoteAll } from "../../base/words.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { filePattern, folderPatternOf } from "../../formats/codeowners/pattern.js";
import { canOwnCode } from "../../formats/codeowners/rules.js";
import type { TreeNode } from "../../formats/tree/tree.js";

export interface OwnedPath {
  /** The node, as people know it. */
  readonly name: string;
  /** None means anyone. */
  readonly owners: readonly string[];
  /** Its line's pattern. A node that inherits needs no line. */
  readonly pattern: string | undefined;
  /** The folder or file that the line reaches over, from the top of the repo. */
  readonly scope: string;
  /** A file that GitHub must give to these owners, and the pattern that takes it back from a hand-written line. */
  readonly file: string;
  readonly reclaim: string;
}

export function lineOwners(owners: readonly string[]): string[] {
  return owners.includes(ANYONE) ? [] : owners.filter(canOwnCode);
}

/** A node that nobody owns is left to the hand-written lines. */
export function ownedPathsOfTree(nodes: readonly TreeNode[], prefix: string): OwnedPath[] {
  return nodes
    .filter(({ owners }) => owners.length > 0)
    .map(({ path, kind, owners, ownOwners }) => {
      const file = joinPath(prefix, path);
      const scope = kind === "node" ? parentOf(file) : file;
      const reclaim = filePattern(file);
      const own = kind === "node" ? folderPatternOf(scope) : reclaim;
      const pattern = ownOwners.length > 0 ? own : undefined;
      return { name: path, owners: lineOwners(owners), pattern, scope, file, reclaim };
    });
}

/** The last matching line wins, so each comes after those that enclose it. Paths of one scope keep their order. */
export function broadestFirst(ownedPaths: readonly OwnedPath[]): OwnedPath[] {
  return ownedPaths.toSorted((a, b) => depthOf(a.scope) - depthOf(b.scope));
}

/** An error where no line could stand for the node's owners: a guess would hand its review to the wrong people. */
export function ownerFindings(path: string, { ownersUnreadable, ownOwners, owners }: TreeNode): Finding[] {
  const hint = "write them as `owners: [handle, org/team]`";
  if (ownersUnreadable) {
    const message = `the owners of \`${path}\` cannot be read`;
    return [{ code: "unreadable-owners", severity: "error", path, message, hint }];
  }
  const unfit = ownOwners.filter((owner) => !canOwnCode(owner));
  if (unfit.length === 0 || owners.includes(ANYONE)) return [];
  const severity = owners.some(canOwnCode) ? "warning" : "error";
  const message = `GitHub does not take ${quoteAll(unfit)} of \`${path}\` as a code owner`;
  return [{ code: "unfit-owner", severity, path, message, hint }];
}
