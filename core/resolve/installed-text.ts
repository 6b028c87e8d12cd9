/** The texts that earlier runs wrote, made again from their locks. */
import { ContextsError } from "../base/error.js";
import { foundAt, readFound } from "../disk/found.js";
import { isMergeOf } from "../disk/merged.js";
import { keyOf, type Output } from "../disk/output.js";
import { outputsOf } from "../disk/outputs.js";
import type { Lock } from "../lock/lock.js";
import { recover } from "./recover.js";
import type { Workbench } from "./workbench.js";

/** `undefined` if it can no longer be had. */
export async function installedText(
  { project, disk, shelf }: Workbench,
  lock: Lock,
  output: Output,
): Promise<string | undefined> {
  if (output.text !== undefined) return output.text;
  try {
    const recovery = await recover({ project, disk, lock, lockText: "" }, shelf, { files: [output], caches: [] });
    return recovery.contents.get(output.sha256)?.toString();
  } catch (error) {
    if (error instanceof ContextsError) return undefined;
    throw error;
  }
}

/**
 * Whether git has cleanly merged what the two sides of a conflicted lock wrote there. After `stash pop` or
 * `checkout -m`, no revision shows what the second side's text was.
 */
export async function isMergeOfSides(bench: Workbench, output: Output): Promise<boolean> {
  const { disk, index, locks } = bench;
  if (index.unmerged.has(output.path) || foundAt(disk, output).kind !== "file") return false;
  const texts: string[] = [];
  for (const lock of locks.sides) {
    const locked = outputsOf(lock, "copies").find((other) => keyOf(other) === keyOf(output));
    const text = locked && (await installedText(bench, lock, locked));
    if (text !== undefined) texts.push(text);
  }
  return isMergeOf(texts, readFound(disk, output));
}
