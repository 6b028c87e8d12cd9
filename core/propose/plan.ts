/** All that a run of `propose` will do, worked out before anything is pushed or written. */
import { ContextsError } from "../base/error.js";
import { sha256 } from "../base/hash.js";
import { quoteAll } from "../base/words.js";
import { findChangedLayers } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { hasManifest } from "../lock/lock.js";
import { mayBeOutdated } from "./installed.js";
import type { Press, Revision } from "./press.js";
import { type Drafted, draft } from "./proposal.js";
import type { Edit, Traced, Tracing } from "./trace.js";

export interface Edits {
  readonly asked: readonly Edit[];
  /** Those that stay as they are. */
  readonly others: readonly Edit[];
}

export interface Plan extends Tracing, Traced, Edits {
  readonly drafts: readonly Drafted[];
  /** Whether a file in a folder changes, or has changed, so that the lock may have to follow. */
  readonly movesLock: boolean;
}

async function movedOn(press: Press, edits: readonly Edit[]): Promise<Edit[]> {
  const isLocked = async (file: Output): Promise<boolean> => sha256((await press.print(file)).bytes) === file.sha256;
  const answers = await Promise.all(edits.map(({ output }) => isLocked(output)));
  return edits.filter((_, index) => !answers[index]);
}

export async function makePlan(tracing: Tracing, edits: Edits, traced: Traced): Promise<Plan> {
  const { surveyed, press, originals } = tracing;
  const { project, lock } = surveyed;
  const drafts: Drafted[] = [];
  for (const [name, revision] of traced.revisions) {
    const drafted = await draft(lock, originals, await press.material(name), revision);
    if (drafted) drafts.push(drafted);
  }
  const movesLock =
    drafts.some(({ proposal }) => proposal.kind !== "git") ||
    traced.newFiles.size > 0 ||
    findChangedLayers(project.root, lock).size > 0 ||
    (hasManifest(lock) && (await movedOn(press, edits.asked)).length > 0);
  return { ...tracing, ...edits, ...traced, drafts, movesLock };
}

/**
 * A run ends with an install, after which the journal knows only the new lock. An edit that stayed behind in a text
 * that this lock has left would later read as undoing the change.
 */
export async function refuseOvertaken(plan: Plan): Promise<void> {
  const { surveyed, press, originals, revisions, newFiles, asked, others, movesLock } = plan;
  if (asked.length === 0 && !movesLock) return;
  const written = new Map<string, Revision>();
  for (const [name, revision] of revisions) if (await originals.diskOf(name)) written.set(name, revision);
  const staying = others.filter(({ leaving }) => !leaving);
  const overtaken = [
    ...staying.filter(({ output }) => mayBeOutdated(surveyed, output)),
    ...(movesLock ? await movedOn(press.revised(written), staying) : []),
    ...staying.filter(({ output }) => [...newFiles.values()].some(({ target }) => target === output.target)),
  ];
  if (overtaken.length === 0) return;
  const names = quoteAll(new Set(overtaken.map(({ name }) => name)));
  throw new ContextsError("edited", `this would change ${names}, where there is an edit that it leaves out`, {
    hint: "propose that edit too, by naming it or no path at all",
  });
}
