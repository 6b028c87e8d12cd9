/**
 * The texts that an edited file may have started from. A pull moves the lock, but not the files that git does not track,
 * and a person who resolves a conflict can keep an older text. An edit that is compared with any other text would
 * undo what has changed between the two.
 */

import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { getOrAdd } from "../../base/records.js";
import { decodeText } from "../../base/text.js";
import type { Lock } from "../../formats/lock/lock.js";
import { readJournal, readJournalCache } from "../../install/disk/journal.js";
import type { Output } from "../../install/disk/output.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { recover } from "../../install/resolve/recover.js";
import type { TraceContext } from "./context.js";
import { type Committed, committedVersions } from "./history.js";
import { unplaceable } from "./line-edits.js";
import type { Rendered } from "./nearest.js";
import { originalOf } from "./renderer.js";

/** A file as one lock has it. */
interface Version {
  readonly lock: Lock;
  readonly file: Output;
}

function versionIn({ disk }: ProjectState, lock: Lock, { role, path, target }: Output): Version[] {
  const { source } = originalOf(path);
  const files =
    role === "cached"
      ? readJournalCache(disk, source, lock.sources.get(source)?.digest ?? "")
      : outputsOf(lock, "copies");
  const file = files.find((other) => (target ? other.target === target : other.path === path));
  return file ? [{ lock, file }] : [];
}

/** Only `install` writes these, and the journal names the locks that it was run with. */
function isUntracked({ settings }: Lock, file: Output): boolean {
  return (
    (file.kind === "file" && file.standsFor !== undefined) || (file.role === "cached" && settings.commit === "files")
  );
}

/** The versions that this checkout may have been given. Of two that fit an edit equally well, the first counts. */
function versionsOf(state: ProjectState, file: Output): Version[] {
  const { project, disk, lock, lockText } = state;
  const inJournal = (except?: string): Version[] =>
    readJournal(project, disk, except).flatMap((other) => versionIn(state, other, file));
  if (isUntracked(lock, file)) return inJournal();
  // A file may have replaced its link before a pull or after it. The earlier text turns that doubt into a conflict.
  return file.kind === "link" ? [...inJournal(lockText), { lock, file }] : [{ lock, file }, ...inJournal(lockText)];
}

/** Whether the lock has moved on from a text that this file may have been installed with. */
export function mayBeOutdated(state: ProjectState, file: Output): boolean {
  return versionsOf(state, file).some((version) => version.file.sha256 !== file.sha256);
}

async function bytesOf(context: TraceContext, { lock, file }: Version): Promise<Buffer | undefined> {
  const needs =
    file.role === "cached" ? { files: [], caches: [originalOf(file.path).source] } : { files: [file], caches: [] };
  try {
    return (await recover({ ...context.state, lock }, context.loader, needs)).contents.get(file.sha256);
  } catch (error) {
    if (error instanceof ContextsError && error.code === "lock-mismatch") return undefined;
    throw error;
  }
}

/** A commit mostly holds the rendering itself, which spares a fetch. */
async function renderingAt(
  context: TraceContext,
  { lock, text }: Committed,
  file: Output,
): Promise<Buffer | undefined> {
  // The lock has no hash for one cached file.
  if (file.role === "cached") {
    const { source } = originalOf(file.path);
    if (!lock.sources.has(source)) return undefined;
    const { caches, contents } = await recover({ ...context.state, lock }, context.loader, {
      files: [],
      caches: [source],
    });
    return contents.get(caches.get(source)?.find(({ path }) => path === file.path)?.sha256 ?? "");
  }
  const [version] = versionIn(context.state, lock, file);
  if (!version) return undefined;
  const { sha256: hash, lfSha256 = hash } = version.file;
  return text !== undefined && [hash, lfSha256].includes(sha256(text)) ? Buffer.from(text) : bytesOf(context, version);
}

/** A source that no longer gives the text of some old commit does not stop the run. */
function unlessUnavailable(error: unknown): undefined {
  if (error instanceof ContextsError) return undefined;
  throw error;
}

/** `rendered` is the file as it renders now. The likeliest comes first. */
export async function installedTexts(context: TraceContext, file: Output, rendered: Buffer): Promise<Rendered[]> {
  const { state } = context;
  const found = await Promise.all(
    versionsOf(state, file).map(async (version) =>
      version.file.sha256 === sha256(rendered) ? rendered : bytesOf(context, version),
    ),
  );
  if (!found[0]) {
    throw unplaceable(
      "its source may have changed too, and the text that was installed can no longer be had",
      "set it aside with `contexts sync --force`, and make the edit again",
    );
  }
  const editsOf = new Map<string, string[]>(
    found.flatMap((bytes) => (bytes ? [[decodeText(file.path, bytes), []]] : [])),
  );
  for (const committed of isUntracked(state.lock, file) ? [] : await committedVersions(state, file)) {
    const bytes = await renderingAt(context, committed, file).catch(unlessUnavailable);
    if (!bytes) continue;
    const text = decodeText(file.path, bytes);
    const edits = getOrAdd(editsOf, text, () => []);
    if (committed.text !== undefined && committed.text !== text) edits.push(committed.text);
  }
  return [...editsOf].map(([text, edits]) => ({ text, edits }));
}
