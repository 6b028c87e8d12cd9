/** All that a run of `propose` will do, worked out before anything is pushed or written. */
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { quoteAll } from "../../base/words.js";
import { hasManifest } from "../../formats/lock/lock.js";
import { findChangedLayers } from "../../install/disk/local-layer.js";
import type { Output } from "../../install/disk/output.js";
import { mayBeOutdated } from "./installed.js";
import { draftProposal, type ProposalDraft } from "./proposal.js";
import type { Renderer, Revision } from "./renderer.js";
import type { EditedOutput, TraceContext, TraceResult } from "./trace.js";

export interface Edits {
  readonly asked: readonly EditedOutput[];
  /** Those that stay as they are. */
  readonly others: readonly EditedOutput[];
}

export interface ProposePlan extends TraceContext, TraceResult, Edits {
  readonly drafts: readonly ProposalDraft[];
  /** Whether a file in a folder changes, or has changed, so that the lock may have to follow. */
  readonly movesLock: boolean;
}

async function movedOn(renderer: Renderer, edits: readonly EditedOutput[]): Promise<EditedOutput[]> {
  const isLocked = async (file: Output): Promise<boolean> =>
    sha256((await renderer.render(file)).bytes) === file.sha256;
  const answers = await Promise.all(edits.map(({ output }) => isLocked(output)));
  return edits.filter((_, index) => !answers[index]);
}

export async function planProposals(tracing: TraceContext, edits: Edits, traced: TraceResult): Promise<ProposePlan> {
  const { projectState, renderer, originals } = tracing;
  const { project, lock } = projectState;
  const drafts: ProposalDraft[] = [];
  for (const [name, revision] of traced.revisions) {
    const drafted = await draftProposal(lock, originals, await renderer.loadedSource(name), revision);
    if (drafted) drafts.push(drafted);
  }
  const movesLock =
    drafts.some(({ proposal }) => proposal.kind !== "git") ||
    traced.newFiles.size > 0 ||
    findChangedLayers(project.root, lock).size > 0 ||
    (hasManifest(lock) && (await movedOn(renderer, edits.asked)).length > 0);
  return { ...tracing, ...edits, ...traced, drafts, movesLock };
}

/**
 * A run ends with an install, after which the journal knows only the new lock. An edit that stayed behind in a text
 * that this lock has left would later read as undoing the change.
 */
export async function refuseOvertaken(plan: ProposePlan): Promise<void> {
  const { projectState, renderer, originals, revisions, newFiles, asked, others, movesLock } = plan;
  if (asked.length === 0 && !movesLock) return;
  const written = new Map<string, Revision>();
  for (const [name, revision] of revisions) if (await originals.diskOf(name)) written.set(name, revision);
  const staying = others.filter(({ leaving }) => !leaving);
  const overtaken = [
    ...staying.filter(({ output }) => mayBeOutdated(projectState, output)),
    ...(movesLock ? await movedOn(renderer.revised(written), staying) : []),
    ...staying.filter(({ output }) => [...newFiles.values()].some(({ target }) => target === output.target)),
  ];
  if (overtaken.length === 0) return;
  const names = quoteAll(new Set(overtaken.map(({ name }) => name)));
  throw new ContextsError("edited", `this would change ${names}, where there is an edit that it leaves out`, {
    hint: "propose that edit too, by naming it or no path at all",
  });
}
