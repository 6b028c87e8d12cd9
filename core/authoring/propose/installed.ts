/**
 * The texts that an edited file may have started from. A pull moves the lock, but not the files that git does not track,
 * and a person who resolves a conflict can keep an older text. An edit that is compared with any other text would
 * undo what has changed between the two.
 */

import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { memoizeOn } from "../../base/memoize.js";
import { joinPath } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { decodeText } from "../../base/text.js";
import { LOCK_NAME, type Lock } from "../../formats/lock/lock.js";
import { contentIn } from "../../install/disk/found.js";
import { readJournal, readJournalCache } from "../../install/disk/journal.js";
import type { Output } from "../../install/disk/output.js";
import type { Project } from "../../install/disk/project.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { tryParseLock } from "../../install/disk/read-lockfile.js";
import { outputsOf, textOutputOf } from "../../install/disk/wanted-outputs.js";
import { recover } from "../../install/resolve/recover.js";
import { git } from "../../sources/git/command.js";
import { readBlobs } from "../../sources/git/objects.js";
import type { TraceContext } from "./context.js";
import { unplaceable } from "./line-edits.js";
import type { Rendered } from "./nearest.js";
import { originalOf } from "./renderer.js";

interface Committed {
  readonly lock: Lock;
  /** What the commit has in the file's place, which may hold an edit. */
  readonly text: string | undefined;
}

const TIPS = ["HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "ORIG_HEAD", "refs/stash"];
const MAX_COMMITS = 30;

const parsed = memoizeOn((project: Project, text: string) => tryParseLock(project, text));

/** The file or block that held a text under another lock, which may have had another layout. */
function placeIn(lock: Lock, file: Output): Output | undefined {
  if (file.target === undefined) return file;
  if (!lock.targets.has(file.target)) return undefined;
  const same = outputsOf(lock, "links").find(({ path }) => path === file.path);
  return same && same.kind !== "link" && same.text === undefined ? same : textOutputOf(lock, file.target);
}

/** The commits that changed the lock or the file, newest first. A merge, a rebase or a stash can bring any back. */
async function committedVersions({ project, lock }: ProjectState, file: Output): Promise<Committed[]> {
  const { checkout } = project;
  // The commits hold only the team's lock and text.
  if (!checkout || project.scope) return [];
  const paths = [LOCK_NAME, (placeIn(lock, file) ?? file).path].map((path) => `:(literal)${path}`);
  const options = ["--ignore-missing", "--full-history", `--max-count=${MAX_COMMITS}`];
  const commits =
    (await git(checkout.folder, ["rev-list", ...options, ...TIPS, "--", ...paths]).tryText())?.match(/\w+/g) ?? [];
  const nameAt = (commit: string, path: string): string => `${commit}:${joinPath(checkout.prefix, path)}`;

  const lockNames = commits.map((commit) => nameAt(commit, LOCK_NAME));
  const locks = await readBlobs(checkout, lockNames);
  const found = commits.flatMap((commit, index) => {
    const then = locks[index] && parsed(project, locks[index].toString());
    const place = then && placeIn(then, file);
    return place ? { name: nameAt(commit, place.path), lock: then, place } : [];
  });
  const names = found.map(({ name }) => name);
  const blobs = await readBlobs(checkout, names);
  return found.map(({ lock: then, place }, index) => ({
    lock: then,
    text: blobs[index] && contentIn(place, blobs[index].toString()),
  }));
}

/** A file as one lock has it. */
interface Version {
  readonly lock: Lock;
  readonly file: Output;
}

function versionIn({ disk }: ProjectState, lock: Lock, { role, path, target }: Output): Version[] {
  const { source } = originalOf(path);
  const files =
    role === "cached"
      ? readJournalCache(disk, lock, source, lock.sources.get(source)?.digest ?? "")
      : outputsOf(lock, "copies");
  const file = files.find((other) =>
    target ? other.target === target && other.role !== "setting" : other.path === path,
  );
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
async function bytesAt(context: TraceContext, { lock, text }: Committed, file: Output): Promise<Buffer | undefined> {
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
    const bytes = await bytesAt(context, committed, file).catch(unlessUnavailable);
    if (!bytes) continue;
    const text = decodeText(file.path, bytes);
    const edits = getOrAdd(editsOf, text, () => []);
    if (committed.text !== undefined && committed.text !== text) edits.push(committed.text);
  }
  return [...editsOf].map(([text, edits]) => ({ text, edits }));
}
