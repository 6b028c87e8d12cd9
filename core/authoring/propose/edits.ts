/** Finds the installed files that someone edited, and what each edit would be to the file as it renders now. */

import { hasConflict } from "../../base/conflict.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { decodeText } from "../../base/text.js";
import { isBuiltIn } from "../../formats/lock/items.js";
import type { Difference } from "../../install/disk/compare.js";
import { readFound } from "../../install/disk/found.js";
import { readJournalCache } from "../../install/disk/journal.js";
import type { Output } from "../../install/disk/output.js";
import { checkCaches, compareWithLock, type ProjectState } from "../../install/disk/project-state.js";
import { findAdditions } from "../../install/place/additions.js";
import { splitLines } from "../../install/render/parts.js";
import { recover } from "../../install/resolve/recover.js";
import type { SourceLoader } from "../../install/resolve/source-loader.js";
import type { TraceContext } from "./context.js";
import { installedTexts } from "./installed.js";
import { applyLineEdits, editsBetween, holds, type LineEdit, mergeEdits, unplaceable } from "./line-edits.js";
import { nearestOf, type Rendered, revertedLine } from "./nearest.js";
import { withoutOwnText } from "./own-text.js";

/** With `leaving`, a file that someone put among ours. */
export async function findEdited(state: ProjectState, loader: SourceLoader): Promise<Difference[]> {
  const { disk, lock } = state;
  const caches = new Map<string, readonly Output[]>();
  for (const name of checkCaches(state).wrong) {
    const listed = readJournalCache(disk, lock, name, lock.sources.get(name)?.digest ?? "");
    const recovered = listed.length > 0 ? undefined : await recover(state, loader, { files: [], caches: [name] });
    caches.set(name, recovered?.caches.get(name) ?? listed);
  }
  const differences = await compareWithLock(state, caches);
  // A tool's copy of private text is installed as one of its settings, and is where its agent would make an edit.
  const isCopy = ({ target, sha256 }: Output): boolean => lock.targets.get(target ?? "")?.sha256 === sha256;
  const isSetting = (output: Output): boolean =>
    output.role === "setting" ? !isCopy(output) : output.role === "item" && !output.item;
  // The built-in source has no repository to send an edit to.
  const hasSource = (output: Output): boolean => !isSetting(output) && !isBuiltIn(lock.items.get(output.item ?? ""));
  return differences.filter(({ owner, output }) => owner === "user" && hasSource(output));
}

function readEdited(state: ProjectState, { output: file, found }: Difference, rendered: Buffer): string {
  if (found.kind === "damaged") throw found.error;
  if (found.kind !== "file") {
    throw unplaceable("it is a link or a folder of your own, not edited text", "put a file in its place");
  }
  const bytes = readFound(state.disk, file);
  checkSize(file.path, bytes.length, LIMITS.contextFileBytes);
  const text = decodeText(file.path, bytes);
  if (hasConflict(text)) throw unplaceable("it has merge conflict markers", "resolve the conflict first");
  return withoutOwnText(state, file, text, rendered);
}

/** Rebases an edit that was made in `base` onto `now`. */
function rebase(base: string, edited: readonly string[], now: string): readonly string[] {
  if (base === now) return edited;
  const edits = editsBetween(splitLines(base), edited);
  const since = editsBetween(splitLines(base), splitLines(now));
  // A run that stopped half way has put the addition into its layer, perhaps above a node's generated lines.
  const wordsOf = ({ lines }: LineEdit): string[] => lines.filter((line) => line.trim() !== "");
  const isThere = (edit: LineEdit): boolean =>
    edit.action === "insert" &&
    since.some((other) => other.action === "insert" && holds(wordsOf(other), wordsOf(edit)));
  const merged = mergeEdits([...since, ...edits.filter((edit) => !isThere(edit))], ({ line }) =>
    unplaceable(
      `line ${line + 1} was edited here, and has changed in its layer too`,
      "undo one of the two, or make them the same",
    ),
  );
  return splitLines(applyLineEdits(base, merged));
}

export interface Edited {
  /** As an edit of the file as it renders now. */
  readonly lines: readonly string[];
  /** Whether it was made in an older text. */
  readonly isOutdated: boolean;
  /** Whether text was only added before or after a whole file of ours, as frameworks do too. */
  readonly isAddedAround: boolean;
}

const REVERTING =
  "set it aside with `contexts install --force`, and make your edit again;\nto undo a change on purpose, edit the source itself";

/**
 * A layer may have changed since the install, and git may have left an older text in the file: taken for a part of
 * the edit, either would be reverted in the source. `rendered` is the file as it renders now.
 */
export async function readEdit(context: TraceContext, difference: Difference, rendered: Buffer): Promise<Edited> {
  const { output: file } = difference;
  const [text, now] = [readEdited(context.state, difference, rendered), decodeText(file.path, rendered)];
  const renderings = await installedTexts(context, file, rendered);
  const nearest = nearestOf(renderings, splitLines(text));
  const { text: base } = nearest[0] as Rendered;
  if (base !== now && editsBetween(splitLines(base), splitLines(text)).length === 0) {
    throw unplaceable("it holds an older version of its text, and no edit", REVERTING);
  }
  const lines = rebase(base, splitLines(text), now);
  const others = renderings.filter((other) => other.text !== now);
  const reverted = revertedLine(splitLines(now), lines, others, [...nearest, ...others.slice(0, 1)]);
  if (reverted !== undefined) {
    throw unplaceable(`at "${reverted}", an edit cannot be told from an older version of the text`, REVERTING);
  }
  const isWhole = file.target !== undefined && file.kind !== "block";
  return { lines, isOutdated: base !== now, isAddedAround: isWhole && findAdditions(text, base) !== undefined };
}
