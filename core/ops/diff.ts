import type { DiffResult } from "../../schema/generated/output/diff.js";
import { isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { builtInSource } from "../contracts/setup/source.js";
import { findProject, insideProject, refuseMistyped } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { namesOfFile, namesOfText } from "../install/disk/wanted-outputs.js";
import { comingChanges, type IsAsked, localEdits } from "../install/pipeline/diff.js";
import { createSourceLoader } from "../install/resolve/source-loader.js";
import { refuseOffline } from "../install/resolve/unlock-pins.js";

export interface DiffOptions extends Session {
  /** Only files at or below these paths. */
  readonly paths?: readonly string[];
  /** What `update` would change. */
  readonly remote?: boolean;
  /** What `update --tag` would change. */
  readonly tag?: string;
  /** What `sync` would change. */
  readonly sync?: boolean;
}

/** The text of local edits or, with `remote` or `tag`, the text that an update would change. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  if (options.remote) refuseOffline(options);
  const project = findProject(options);
  const [projectState, loader] = [readProjectState(project), createSourceLoader(project, options)];
  const paths = (options.paths ?? []).map((path) => insideProject(project, path));
  const looksAhead = options.remote === true || options.sync === true || options.tag !== undefined;
  const namesOf = looksAhead ? namesOfText : namesOfFile;
  const isAsked: IsAsked = (file, lock) =>
    paths.length === 0 || namesOf(file, lock).some((name) => paths.some((path) => isWithin(path, name)));
  const diffs = await (looksAhead
    ? comingChanges(projectState, loader, isAsked, { tag: options.tag, movePins: options.remote === true })
    : localEdits({ ...projectState, builtInContents: builtInSource(options).contents }, loader, isAsked));
  if (diffs.length === 0) refuseMistyped(project, paths);
  return { diffs };
}
