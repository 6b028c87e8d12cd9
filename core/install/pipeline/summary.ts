/** What a new lock means for the people who read about it: which texts change, and which pins move. */
import type { ChangesResult, PinChange, TargetChange } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { compareText } from "../../base/paths.js";
import { sameData } from "../../base/records.js";
import type { Lock, LockedSource } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { repositoryOf } from "../../sources/identity.js";
import type { Disk } from "../disk/inspect.js";
import { outputsOf } from "../disk/wanted-outputs.js";
import { acceptedBy } from "../resolve/pins.js";
import { recoverFromDisk } from "../resolve/recover.js";
import type { Resolution } from "../resolve/resolve.js";
import type { ChangeOptions } from "./plan.js";

export function changedTargets(before: Lock | undefined, after: Lock): TargetChange[] {
  const folders = new Set([...(before?.targets.keys() ?? []), ...after.targets.keys()]);
  return [...folders].sort(compareText).flatMap((target): TargetChange[] => {
    const [from, to] = [before?.targets.get(target), after.targets.get(target)];
    if (!from || !to) return [{ target, change: to ? "added" : "removed" }];
    return from.sha256 === to.sha256 ? [] : [{ target, change: "changed" }];
  });
}

/** Less those of an older lock whose files are the same: we only render them in another way. */
export function withoutConversions(
  changes: readonly TargetChange[],
  before: Lock | undefined,
  after: Lock,
): TargetChange[] {
  const hashesOf = (lock: Lock, target: string): unknown =>
    lock.targets.get(target)?.layers.map(({ sha256 }) => sha256);
  return changes.filter(
    ({ target }) => !before?.imported || !sameData(hashesOf(before, target), hashesOf(after, target)),
  );
}

/** The sources whose linked or cached files differ. */
export function changedCopies(before: Lock | undefined, after: Lock): string[] {
  const copiesOf = (source: LockedSource | undefined): unknown => [source?.files, source?.digest];
  return [...after.sources].flatMap(([name, source]) =>
    sameData(copiesOf(before?.sources.get(name)), copiesOf(source)) ? [] : name,
  );
}

/** Whether a source is behind any of these changes, and not just the project's own manifest and layers. */
export function isFromUpstream(changes: readonly TargetChange[], before: Lock, after: Lock): boolean {
  // A folder has no commit to tell by.
  const mayHaveMoved = [...before.sources].some(([name, { commit }]) => {
    const next = after.sources.get(name);
    return next && (commit === undefined || commit !== next.commit);
  });
  function isOnlyLocal({ target }: TargetChange): boolean {
    const isSame = (isLocal: boolean): boolean => {
      const [from, to] = [before, after].map((lock) =>
        (lock.targets.get(target)?.layers ?? []).filter(({ source }) => (source === LOCAL) === isLocal),
      );
      return sameData(from, to);
    };
    return isSame(false) && !isSame(true);
  }
  return mayHaveMoved && (!changes.every(isOnlyLocal) || changedCopies(before, after).length > 0);
}

function movedPins(before: Lock | undefined, after: Lock): PinChange[] {
  return [...after.sources].flatMap(([source, { commit: to, resolved }]) => {
    const from = before?.sources.get(source)?.commit;
    return from === to ? [] : { source, from, to, resolved };
  });
}

/** A `ref` in the project's manifest wins over what sources ask for, but not in silence. */
export async function overrideFindings({ sources }: Lock): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [dependent, { requires = {}, request }] of sources) {
    for (const [name, asked] of Object.entries(requires)) {
      const locked = sources.get(name) as LockedSource;
      if (repositoryOf(locked.request.url) === repositoryOf(request.url) || (await acceptedBy([asked], locked))) {
        continue;
      }
      findings.push({
        code: "overridden",
        severity: "warning",
        message: `\`${dependent}\` asks for \`${asked.version ?? asked.ref}\` of \`${name}\`, but the manifest holds it at \`${locked.resolved ?? locked.commit}\``,
        hint: "drop that `ref` to follow what the sources ask for",
      });
    }
  }
  return findings;
}

async function withLineCounts(
  disk: Disk,
  before: Lock | undefined,
  { lock, contents }: Resolution,
  targets: TargetChange[],
): Promise<TargetChange[]> {
  const { diffTexts } = await import("../render/diff.js");
  const changed = new Set(targets.map(({ target }) => target));
  const old =
    before &&
    recoverFromDisk(
      disk,
      before,
      outputsOf(before, "copies").filter(({ target = "" }) => changed.has(target)),
    );
  return targets.map((change) => {
    const [from, to] = [before?.targets.get(change.target), lock.targets.get(change.target)];
    const oldText = from ? old?.get(from.sha256) : "";
    if (oldText === undefined) return change;
    const { linesAdded, linesRemoved } = diffTexts(change.target, oldText, (to && contents.get(to.sha256)) ?? "");
    return { ...change, linesAdded, linesRemoved };
  });
}

/** Counting lines costs a diff of each changed text, so it is done only for someone who has yet to decide. */
export async function summarizeChanges(
  disk: Disk,
  [before]: readonly Lock[],
  resolution: Resolution,
  { dryRun, confirm }: ChangeOptions,
): Promise<Pick<ChangesResult, "targets" | "moved" | "skipped">> {
  const targets = changedTargets(before, resolution.lock);
  const countsLines = targets.length > 0 && (dryRun || confirm !== undefined);
  return {
    targets: countsLines ? await withLineCounts(disk, before, resolution, targets) : targets,
    moved: movedPins(before, resolution.lock),
    skipped: [...resolution.skipped],
  };
}
