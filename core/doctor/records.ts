/** The manifest and the lock, each read by itself so that one can be broken without hiding the other. */
import { count } from "../base/words.js";
import { noLockError, requireLockText } from "../disk/lock-text.js";
import { type Project, readLockText, readManifest } from "../disk/project.js";
import type { Lock } from "../lock/lock.js";
import { parseLock } from "../lock/parse.js";
import { installsFiles, type Manifest } from "../manifest/manifest.js";
import { skipped, type Verdict } from "./check.js";

export async function checkManifest(project: Project): Promise<Verdict & { manifest?: Manifest }> {
  const { name, manifest } = await readManifest(project);
  return manifest ? { summary: `\`${name}\` is valid`, manifest } : skipped("none");
}

export function checkLock(project: Project, manifest: Manifest | undefined): Verdict & { lock?: Lock; text?: string } {
  if (readLockText(project) === undefined) {
    if (manifest && installsFiles(manifest)) throw noLockError(project);
    return skipped("none");
  }
  const text = requireLockText(project);
  const lock = parseLock(text, project.root);
  const format = lock.imported ? `, in the format of ${lock.imported.format}` : "";
  return {
    summary: `${count(lock.sources.size, "source")}, ${count(lock.targets.size, "target")}${format}`,
    lock,
    text,
  };
}
