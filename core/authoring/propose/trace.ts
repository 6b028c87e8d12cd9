/** Every edited file of a run to revisions of the sources, or one refusal that gives all the causes. */
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Difference } from "../../install/disk/compare.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import type { SourceLoader } from "../../install/resolve/source-loader.js";
import { readEdit } from "./edits.js";
import { keepLocal, type OwnFileToCreate } from "./keep-local.js";
import { type LocatedEdit, locateEdits, type ReadOriginal, toRevisions } from "./locate-edits.js";
import type { Renderer, Revision } from "./renderer.js";
import type { SourceFiles } from "./source-files.js";

export interface EditedOutput extends Difference {
  /** The path by which the user knows it. */
  readonly name: string;
}

export interface TraceContext {
  readonly projectState: ProjectState;
  readonly loader: SourceLoader;
  readonly renderer: Renderer;
  readonly originals: SourceFiles;
  /** The entries that hold text of the project's, and no edit of ours. */
  readonly ownTexts: ReadonlySet<string>;
}

export interface TraceResult {
  /** By source. */
  readonly revisions: ReadonlyMap<string, Revision>;
  /** By path. */
  readonly newFiles: ReadonlyMap<string, OwnFileToCreate>;
  /** What a person should know before agreeing. */
  readonly notes: readonly Finding[];
}

const OF_ONE_FILE = new Set(["unplaceable", "invalid-source", "too-large"]);

function addedNote(name: string): Finding {
  return {
    code: "added",
    severity: "note",
    path: name,
    message: `the patch holds text that was only added before or after \`${name}\`, perhaps by a tool or for one person`,
    hint: "to keep it in this project instead, run `contexts propose --local` or `contexts sync`",
  };
}

function outdatedNote(name: string): Finding {
  return {
    code: "outdated",
    severity: "note",
    path: name,
    message: `the edit of \`${name}\` was made in an older text, and what has changed since then stays`,
  };
}

export async function traceEdits(
  tracing: TraceContext,
  edits: readonly EditedOutput[],
  isLocal: boolean,
): Promise<TraceResult> {
  const { projectState, loader, renderer, originals } = tracing;
  const placed: LocatedEdit[] = [];
  const newFiles = new Map<string, OwnFileToCreate>();
  const notes: Finding[] = [];
  const problems: Problem[] = [];
  for (const edit of edits) {
    const { output: file, name } = edit;
    try {
      const renderedFile = await renderer.render(file);
      const { lines, isOutdated, isAddedAround } = await readEdit(projectState, loader, edit, renderedFile.bytes);
      const kept = isLocal ? keepLocal(tracing, edit, renderedFile, lines) : undefined;
      const own = kept?.placed ?? (await locateEdits(renderer, file, lines, name));
      for (const one of own) placed.push(one);
      if (kept?.newFile) newFiles.set(kept.newFile.path, kept.newFile);
      if (isAddedAround && own.some(({ source }) => source !== LOCAL)) notes.push(addedNote(name));
      if (isOutdated) notes.push(outdatedNote(name));
    } catch (error) {
      if (!(error instanceof ContextsError && OF_ONE_FILE.has(error.code))) throw error;
      problems.push({ file: name, message: error.message, hint: error.hint });
    }
  }
  rejectProblems("unplaceable", problems);
  const read: ReadOriginal = async (source, path) =>
    (source === LOCAL ? newFiles.get(path)?.text : undefined) ?? originals.read(source, path);
  return { revisions: await toRevisions(placed, read), newFiles, notes };
}
