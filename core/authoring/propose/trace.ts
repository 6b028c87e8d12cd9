/** Turns the edited files into revisions of the sources, or throws one error that gives every cause. */
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError, type Problem, rejectProblems } from "../../base/error.js";
import { append } from "../../base/records.js";
import { isText } from "../../base/text.js";
import type { LockedItem } from "../../formats/lock/items.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { AddedFile } from "../../install/disk/added-files.js";
import type { Output } from "../../install/disk/output.js";
import type { EditedOutput, TraceContext } from "./context.js";
import { readEdit } from "./edits.js";
import { type WholeFile, wholeFileOf, wholeFileOfAdded } from "./item-files.js";
import { keepLocal, type OwnFileToCreate } from "./keep-local.js";
import { unplaceable } from "./line-edits.js";
import { type LocatedEdit, locateEdits, type ReadOriginal, toRevisions } from "./locate-edits.js";
import type { Revision } from "./renderer.js";

export interface TraceResult {
  /** By source. */
  readonly revisions: ReadonlyMap<string, Revision>;
  /** By source, the new files that are executable. */
  readonly executables?: ReadonlyMap<string, readonly string[]>;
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

function withWholeFiles(
  revisions: ReadonlyMap<string, Revision>,
  files: readonly WholeFile[],
): Omit<TraceResult, "newFiles" | "notes"> {
  const [all, executables] = [new Map(revisions), new Map<string, string[]>()];
  for (const { source, path, bytes, isExecutable } of files) {
    const other = all.get(source)?.get(path);
    if (other !== undefined && !bytes.equals(Buffer.from(other))) {
      throw unplaceable(
        `two installed files change \`${source}:${path}\` in different ways`,
        "make the two the same, or propose one at a time by naming its path",
      );
    }
    all.set(source, new Map(all.get(source)).set(path, isText(bytes) ? bytes.toString() : bytes));
    if (isExecutable) append(executables, source, path);
  }
  return { revisions: all, executables };
}

/**
 * Each revised item must still be readable. One from a folder is installed again at once, which would stop half way
 * if it needed an approval.
 */
async function checkRevisedItems(
  { state, renderer }: TraceContext,
  outputs: readonly Output[],
  revisions: TraceResult["revisions"],
): Promise<void> {
  const revised = renderer.revised(revisions);
  for (const id of new Set(outputs.flatMap(({ item }) => item ?? []))) {
    const { source, path } = state.lock.items.get(id) as LockedItem;
    const { runs } = await revised.item(id);
    if (!runs || state.lock.sources.get(source)?.commit) continue;
    throw unplaceable(
      `\`${id}\` runs something, so a change of it needs a person's approval`,
      `make the change in its source, at \`${source}:${path}\`, and run \`contexts sync --force --allow-run ${id}\``,
    );
  }
}

/** `added` are the files that someone put into a skill, and named. */
export async function traceEdits(
  context: TraceContext,
  edits: EditedOutput[],
  added: readonly AddedFile[],
  local = false,
): Promise<TraceResult> {
  const { renderer, originals } = context;
  const placed: LocatedEdit[] = [];
  const newFiles = new Map<string, OwnFileToCreate>();
  const notes: Finding[] = [];
  const problems: Problem[] = [];
  const wholeFiles: WholeFile[] = [];
  const noteProblem = (name: string, error: unknown): void => {
    if (!(error instanceof ContextsError && OF_ONE_FILE.has(error.code))) throw error;
    problems.push({ file: name, message: error.message, hint: error.hint });
  };
  for (const file of added) {
    await wholeFileOfAdded(context, file).then(
      (whole) => wholeFiles.push(whole),
      (error: unknown) => noteProblem(file.path, error),
    );
  }
  for (const edit of edits) {
    const { output: file, name } = edit;
    try {
      if (file.item && local) {
        throw unplaceable(`it is part of \`${file.item}\``, "leave out `--local`, or name the other edits");
      }
      const whole = file.item && (await wholeFileOf(context, edit));
      if (whole) {
        wholeFiles.push(whole);
        continue;
      }
      const renderedFile = await renderer.render(file);
      const { lines, isOutdated, isAddedAround } = await readEdit(context, edit, renderedFile.bytes);
      const kept = local ? keepLocal(context, edit, renderedFile, lines) : undefined;
      const own = kept?.placed ?? (await locateEdits(renderer, file, lines, name));
      for (const one of own) placed.push(one);
      if (kept?.newFile) newFiles.set(kept.newFile.path, kept.newFile);
      const goesToTeam = !context.state.project.scope && own.some(({ source }) => source !== LOCAL);
      if (isAddedAround && goesToTeam) notes.push(addedNote(name));
      if (isOutdated) notes.push(outdatedNote(name));
    } catch (error) {
      noteProblem(name, error);
    }
  }
  rejectProblems("unplaceable", problems);
  const read: ReadOriginal = async (source, path) =>
    (source === LOCAL ? newFiles.get(path)?.text : undefined) ?? originals.read(source, path);
  const revised = withWholeFiles(await toRevisions(placed, read), wholeFiles);
  await checkRevisedItems(context, [...edits.map(({ output }) => output), ...added], revised.revisions);
  return { ...revised, newFiles, notes };
}
