/** The texts that earlier runs wrote, made again from their locks. */
import { ignoreContextsError } from "../../base/error.js";
import type { Lock } from "../../formats/lock/lock.js";
import { foundAt, readFound } from "../disk/found.js";
import { isMergeOf } from "../disk/merged.js";
import { type Output, outputKey } from "../disk/output.js";
import { outputsOf } from "../disk/wanted-outputs.js";
import type { ManifestDraft } from "../resolve/manifest-draft.js";
import { recover } from "../resolve/recover.js";

/** `undefined` if it can no longer be had. */
export async function installedText(
  { project, disk, loader }: ManifestDraft,
  lock: Lock,
  output: Output,
): Promise<string | undefined> {
  if (output.text !== undefined) return output.text.toString();
  const state = { project, disk, lock, lockText: "" };
  const recovery = await recover(state, loader, { files: [output], caches: [] }).catch(ignoreContextsError);
  return recovery?.contents.get(output.sha256)?.toString();
}

/**
 * Whether git has cleanly merged what the two sides of a conflicted lock wrote there. After `stash pop` or
 * `checkout -m`, no revision shows what the second side's text was.
 */
export async function isMergeOfSides(draft: ManifestDraft, output: Output): Promise<boolean> {
  const { disk, index, locks } = draft;
  if (index.unmerged.has(output.path) || foundAt(disk, output).kind !== "file") return false;
  const texts: string[] = [];
  for (const lock of locks.sides) {
    const locked = outputsOf(lock, "copies").find((other) => outputKey(other) === outputKey(output));
    const text = locked && (await installedText(draft, lock, locked));
    if (text !== undefined) texts.push(text);
  }
  return isMergeOf(texts, readFound(disk, output));
}
