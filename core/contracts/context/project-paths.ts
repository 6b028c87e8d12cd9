/** The paths that `context` is asked about, and the project's hand-written instructions there. */
import type { Excerpt } from "../../../schema/generated/output/context.js";
import { ownTextLookup, wholePaths } from "../../install/disk/own-text-lookup.js";
import { createOwnTextReader, type OwnText } from "../../install/disk/own-text-reader.js";
import { insideProject, type Project } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import type { NodeSet } from "./node-set.js";
import { toOwnExcerpt } from "./passage.js";

export async function requestedPaths(
  project: Project,
  request: { paths?: readonly string[]; changed?: string },
): Promise<string[]> {
  const typed = (request.paths ?? []).map((path) => insideProject(project, path));
  if (request.changed === undefined) return typed.length > 0 ? typed : [insideProject(project, ".")];
  const { mergeBase, pathsChangedSince, requireCheckout } = await import("../../sources/git/history.js");
  const checkout = requireCheckout(project.checkout, "`--changed`");
  return [...typed, ...(await pathsChangedSince(checkout, await mergeBase(checkout, request.changed)))];
}

/** In a tree repo there are none: the paths are the tree's, and only its nodes apply. */
export function ownTextsAt(project: Project, { installed }: NodeSet, paths: string[], tag?: string): OwnText[] {
  if (!installed) return [];
  const locks = [installed.lock, ...(tag === undefined ? [] : [readProjectState(project).lock])];
  const textsAt = createOwnTextReader(ownTextLookup(project.root, installed.lock, wholePaths(locks)));
  return [...new Map(paths.flatMap(textsAt).map((text) => [text.path, text])).values()];
}

export function handWrittenAt(project: Project, nodeSet: NodeSet, paths: string[], tag?: string): Excerpt[] {
  return ownTextsAt(project, nodeSet, paths, tag).map(toOwnExcerpt);
}
