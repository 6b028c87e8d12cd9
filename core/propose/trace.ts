/** Every edited file of a run to revisions of the sources, or one refusal that gives all the causes. */
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError, type Problem, rejectProblems } from "../base/error.js";
import type { Difference } from "../disk/compare.js";
import type { Survey } from "../disk/survey.js";
import { LOCAL } from "../manifest/manifest.js";
import type { Shelf } from "../resolve/shelf.js";
import { readEdit } from "./edits.js";
import { keepLocal, type NewOwnFile } from "./keep-local.js";
import type { Originals } from "./originals.js";
import { type Placed, place, type ReadOriginal, toRevisions } from "./place.js";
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
  /** The entries that hold text of the project's, and no edit of ours. */
  readonly ownTexts: ReadonlySet<string>;
}

export interface Traced {
  /** By source. */
  readonly revisions: ReadonlyMap<string, Revision>;
  /** By path. */
  readonly newFiles: ReadonlyMap<string, NewOwnFile>;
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

export async function trace(tracing: Tracing, edits: readonly Edit[], isLocal: boolean): Promise<Traced> {
  const { surveyed, shelf, press, originals } = tracing;
  const placed: Placed[] = [];
  const newFiles = new Map<string, NewOwnFile>();
  const notes: Finding[] = [];
  const problems: Problem[] = [];
  for (const edit of edits) {
    const { output: file, name } = edit;
    try {
      const printed = await press.print(file);
      const { lines, isOutdated, isAddedAround } = await readEdit(surveyed, shelf, edit, printed.bytes);
      const kept = isLocal ? keepLocal(tracing, edit, printed, lines) : undefined;
      const own = kept?.placed ?? (await place(press, file, lines, name));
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
