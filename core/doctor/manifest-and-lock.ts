/** The manifest and the lock, each read by itself so that one can be broken without hiding the other. */
import type { StatusResult } from "../../schema/generated/output/status.js";
import { count, quoteAll } from "../base/words.js";
import type { Lock } from "../formats/lock/lock.js";
import { parseLock } from "../formats/lock/parse.js";
import { installsFiles, type Manifest } from "../formats/manifest/manifest.js";
import { noLockError, type Project, readLockText, readManifest, requireLockText } from "../install/disk/project.js";
import { driftFindings, isClean, STATE_HINTS } from "../install/pipeline/drift.js";
import { type CheckOutcome, skippedCheck } from "./run-check.js";

export async function checkManifest(project: Project): Promise<CheckOutcome & { manifest?: Manifest }> {
  const { name, manifest } = await readManifest(project);
  return manifest ? { summary: `\`${name}\` is valid`, manifest } : skippedCheck("none");
}

export function checkLock(
  project: Project,
  manifest: Manifest | undefined,
): CheckOutcome & { lock?: Lock; text?: string } {
  if (readLockText(project) === undefined) {
    if (manifest && installsFiles(manifest)) throw noLockError(project);
    return skippedCheck("none");
  }
  const text = requireLockText(project);
  const lock = parseLock(text, project.root, project.scope);
  const format = lock.imported ? `, in the format of ${lock.imported.format}` : "";
  const items = lock.items.size > 0 ? `, ${count(lock.items.size, "item")}` : "";
  return {
    summary: `${count(lock.sources.size, "source")}, ${count(lock.targets.size, "target")}${items}${format}`,
    lock,
    text,
  };
}

/** Reports the files that are in one state together. */
export function checkDrift(status: StatusResult): CheckOutcome {
  const drift = driftFindings(status);
  const states = Object.keys(STATE_HINTS).flatMap((state) => {
    const found = drift.filter(({ code }) => code === state);
    const paths = found.map(({ path }) => path);
    const message = `${quoteAll(paths, 3)} ${paths.length === 1 ? "is" : "are"} ${state}`;
    return found[0] ? { ...found[0], message } : [];
  });
  const wrong = Object.entries({ file: status.entries, item: status.items }).flatMap(([noun, all]) => {
    const { length } = all.filter(({ state }) => state in STATE_HINTS);
    return length > 0 ? count(length, noun) : [];
  });
  const summary = isClean(status) ? "none" : wrong.join(", ") || count(status.findings.length, "finding");
  return { summary, findings: [...states, ...status.findings] };
}
