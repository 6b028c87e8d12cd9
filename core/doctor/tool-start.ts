/** What the checks of a tool's loading look at: the project, and what the tool loads in one of its folders. */
import type { Finding } from "../../schema/generated/output.js";
import { chainTo, isWithin, pathBetween } from "../base/paths.js";
import type { Lock } from "../formats/lock/lock.js";
import type { Disk } from "../install/disk/inspect.js";
import { ownTextLookup } from "../install/disk/own-text-lookup.js";
import { createOwnTextReader, type OwnText } from "../install/disk/own-text-reader.js";
import { fromRoot, type Project } from "../install/disk/project.js";
import { emptyProjectState, type ProjectState } from "../install/disk/project-state.js";
import { homeFolder } from "../install/disk/user-places.js";
import { foldersWithText } from "../install/loading/folders.js";
import { type Loaded, type LoadingModel, openLoadingModel } from "../install/loading/loading-model.js";
import { createRepeatFinder } from "../install/loading/repeats.js";
import { readPrivately } from "../install/pipeline/scopes.js";
import type { CodingTool } from "../tools/tool.js";

export interface LoadingContext {
  readonly project: Project;
  readonly disk: Disk;
  readonly lock: Lock | undefined;
  readonly personal: ProjectState | undefined;
  readonly model: LoadingModel;
  /** The working directory, from the root. */
  readonly here: string;
  /** The folders below it that have text of their own. */
  readonly below: readonly string[];
  readonly ownTextsAt: (folder: string) => readonly OwnText[];
  readonly findRepeats: ReturnType<typeof createRepeatFinder>;
}

export interface ToolStart {
  readonly context: LoadingContext;
  readonly tool: CodingTool;
  readonly folder: string;
  /** The folders whose text is checked at this start. */
  readonly folders: readonly string[];
  readonly loaded: Loaded;
  /** The instruction files that it finds by name, from the root. */
  readonly loads: readonly string[];
  /** The real paths of the files that it loads, and of those whose loss another finding explains. */
  readonly reached: ReadonlySet<string>;
}

/** A finding in which `fault` stands between the tool's name and the path. Those that differ only in that are joined. */
export type Gap = Omit<Finding, "message"> & { readonly path: string; readonly fault: string };

export async function openLoadingContext(project: Project, lock: Lock | undefined): Promise<LoadingContext> {
  const { disk, lock: empty } = emptyProjectState(project);
  const { value: personal } = await readPrivately(project, (state) => state);
  const here = fromRoot(project, ".");
  // A folder that is neither a checkout nor a project may hold a whole disk.
  const folders =
    project.checkout || lock ? await foldersWithText(project, [lock ?? empty, personal?.lock ?? empty]) : [];
  return {
    project,
    disk,
    lock,
    personal,
    model: openLoadingModel(project, "machine"),
    here,
    below: folders.filter((folder) => folder !== here && isWithin(here, folder)),
    // In the home folder, each file is meant for one tool.
    ownTextsAt:
      project.root === homeFolder() ? () => [] : createOwnTextReader(ownTextLookup(project.root, lock ?? empty)),
    findRepeats: createRepeatFinder(),
  };
}

export async function startTool(context: LoadingContext, tool: CodingTool, folder: string): Promise<ToolStart> {
  const loaded = await context.model.textAt(tool, folder);
  const reached = [...loaded.named, ...[...loaded.files, ...loaded.skipped].map(({ file }) => file)];
  return {
    context,
    tool,
    folder,
    folders: folder === context.here ? chainTo(folder) : [folder],
    loaded,
    loads: loaded.named.map((file) => pathBetween(context.project.root, file.path)),
    reached: new Set(reached.map(({ real }) => real)),
  };
}
