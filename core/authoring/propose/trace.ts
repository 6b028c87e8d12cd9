/** Turns the edited files into revisions of the sources, or throws one error that gives every cause. */
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { EditedOutput, TraceContext } from "./context.js";
import { readEdit } from "./edits.js";
import { keepLocal, type OwnFileToCreate } from "./keep-local.js";
import { type LocatedEdit, locateEdits, type ReadOriginal, toRevisions } from "./locate-edits.js";
import type { Revision } from "./renderer.js";

export interface TraceResult {
  /** By source. */
  readonly revisions: ReadonlyMap<string, Revision>;
  /** By path. */
  readonly newFiles: ReadonlyMap<string, OwnFileToCreate>;
  /** What a person should know before agreeing. */
  readonly notes: readonly Finding[];
}

const OF_ONE_FILE = new Set(["unplaceable", "invalid-source", "too-large"]);

export function noteAbout(path: string, code: string, message: string, hint?: string): Finding {
  return { code, severity: "note", path, message, hint };
}

function addedNote(name: string): Finding {
  const message = `the patch holds text that was only added before or after \`${name}\`, perhaps by a tool or for one person`;
  const hint = "to keep it in this project instead, run `contexts propose --local` or `contexts sync`";
  return noteAbout(name, "added", message, hint);
}

function outdatedNote(name: string): Finding {
  const message = `the edit of \`${name}\` was made in an older text, and what has changed since then stays`;
  return noteAbout(name, "outdated", message);
}

export async function traceEdits(context: TraceContext, edits: EditedOutput[], local = false): Promise<TraceResult> {
  const { renderer, originals } = context;
  const placed: LocatedEdit[] = [];
  const newFiles = new Map<string, OwnFileToCreate>();
  const notes: Finding[] = [];
  const problems: Problem[] = [];
  for (const edit of edits) {
    const { output: file, name } = edit;
    try {
      const renderedFile = await renderer.render(file);
      const { lines, isOutdated, isAddedAround } = await readEdit(context, edit, renderedFile.bytes);
      const kept = local ? keepLocal(context, edit, renderedFile, lines) : undefined;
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
