/** Every edited file of a run to revisions of the sources, or one refusal that gives all the causes. */
import { ContextsError, type Problem, rejectProblems } from "../base/error.js";
import type { Difference } from "../disk/compare.js";
import type { Survey } from "../disk/survey.js";
import type { Shelf } from "../resolve/shelf.js";
import { editedLines } from "./edits.js";
import { keepLocal } from "./keep-local.js";
import type { Originals } from "./originals.js";
import { type Placed, place, toRevisions } from "./place.js";
import type { Press, Revision } from "./press.js";

export interface Edit extends Difference {
  /** The path by which the user knows it. */
  readonly name: string;
}

export interface Tracing {
  readonly surveyed: Survey;
  readonly shelf: Shelf;
  readonly press: Press;
  readonly originals: Originals;
}

export interface Traced {
  /** By source. */
  readonly revisions: ReadonlyMap<string, Revision>;
  /** By target, the layers to add to the manifest. */
  readonly newLayers: ReadonlyMap<string, string>;
}

const OF_ONE_FILE = new Set(["unplaceable", "invalid-source", "too-large"]);

export async function trace(tracing: Tracing, edits: readonly Edit[], isLocal: boolean): Promise<Traced> {
  const { surveyed, shelf, press, originals } = tracing;
  const placed: Placed[] = [];
  const newLayers = new Map<string, string>();
  const problems: Problem[] = [];
  for (const edit of edits) {
    const { output: file, name } = edit;
    try {
      const { bytes, parts } = await press.print(file);
      const lines = await editedLines(surveyed, shelf, edit, bytes);
      const kept = isLocal ? await keepLocal(surveyed, originals.read, file, parts, lines, name) : undefined;
      for (const one of kept?.placed ?? (await place(press, file, lines, name))) placed.push(one);
      if (kept?.newLayer) newLayers.set(file.target as string, kept.newLayer);
    } catch (error) {
      if (!(error instanceof ContextsError && OF_ONE_FILE.has(error.code))) throw error;
      problems.push({ file: name, message: error.message, hint: error.hint });
    }
  }
  rejectProblems("unplaceable", problems);
  return { revisions: await toRevisions(placed, originals.read), newLayers };
}
