import type { ChangesResult } from "../../schema/generated/output/changes.js";
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError } from "../base/error.js";
import { quoteAll } from "../base/words.js";
import { hasManifest } from "../formats/lock/lock.js";
import { requireLockText } from "../install/disk/lock-text.js";
import { findProject } from "../install/disk/project.js";
import type { ChangeOptions } from "../install/pipeline/plan.js";
import { reconcile } from "../install/pipeline/reconcile.js";
import { changedCopies, isFromUpstream, withoutConversions } from "../install/pipeline/summary.js";
import type { ManifestDraft } from "../install/resolve/manifest-draft.js";
import { selectSources } from "../install/resolve/select-sources.js";
import { refuseOffline, unlockPins } from "../install/resolve/unlock-pins.js";

export interface UpdateOptions extends ChangeOptions {
  /** Sources and targets; none means all. */
  readonly only?: readonly string[];
  /** Switch to this profile. Without `ref`, no pin moves. */
  readonly tag?: string;
  /** Follow this branch, git tag, commit or version range from now on. */
  readonly ref?: string;
  /** Go to the latest version, across majors, and write that into the manifest. */
  readonly latest?: boolean;
  /** Change nothing, and report in `updatesAvailable` and `needsSync` whether an installed byte would change. */
  readonly check?: boolean;
}

const OFFLINE_NOTE: Finding = {
  code: "offline",
  severity: "note",
  message: "upstream was not asked; these are the newest commits that the store has seen",
};

/** A source has one commit, so updating one of its targets moves the others too. */
function othersFindings(
  draft: ManifestDraft,
  only: readonly string[],
  { targets = [] }: Partial<ChangesResult>,
): Finding[] {
  const named = [...selectSources(draft, only).values()];
  const others = named.includes("all")
    ? []
    : targets.map(({ target }) => target).filter((target) => !named.flat().includes(target));
  return others.length > 0
    ? [{ code: "also-moves", severity: "note", message: `the same commit also changes ${quoteAll(others)}` }]
    : [];
}

/** What `check` passes or fails on. */
export const isCurrent = ({ updatesAvailable, needsSync }: ChangesResult): boolean => !updatesAvailable && !needsSync;

export function movesPins({ tag, ref, latest }: UpdateOptions): boolean {
  return tag === undefined || ref !== undefined || latest === true;
}

/** Moves pins within the ref or range that the manifest asks for, or switches the profile. */
export async function update(options: UpdateOptions = {}): Promise<ChangesResult> {
  const { only = [], tag, ref, latest, check } = options;
  if (latest && ref !== undefined) {
    throw new ContextsError("usage", "`--latest` and `--ref` both say what to follow", { hint: "drop one" });
  }
  const movePins = movesPins(options);
  if (check) requireLockText(findProject(options));
  if (check && movePins) refuseOffline(options);
  // A local edit is no answer to the question that `check` asks, so it must not stop the run.
  return reconcile(check ? { ...options, dryRun: true, force: true } : options, {
    command: "update",
    prepare: (draft) => unlockPins(draft, { only, tag, ref, latest, movePins }),
    async review({ draft, resolution }, summary) {
      const hasRanges = movePins && Object.values(draft.manifest.sources).some(({ version }) => version);
      const findings = [
        ...(summary.findings ?? []),
        ...(movePins ? othersFindings(draft, only, summary) : []),
        ...(movePins && options.offline ? [OFFLINE_NOTE] : []),
        ...(hasRanges && !options.offline
          ? await (await import("../install/pipeline/versions.js")).outOfRangeFindings(draft)
          : []),
      ];
      const [before] = draft.locks.sides;
      const copiesChange =
        before !== undefined && hasManifest(before) && changedCopies(before, resolution.lock).length > 0;
      const versions =
        check && movePins
          ? await (await import("../install/pipeline/versions.js")).compareVersions(draft, resolution.lock)
          : undefined;
      const updated = withoutConversions(summary.targets ?? [], before, resolution.lock);
      const targets = check ? updated : summary.targets;
      const differs = updated.length > 0 || copiesChange;
      const isAskedFor = tag !== undefined || ref !== undefined || !before || !hasManifest(before);
      const updatesAvailable = differs && (isAskedFor || isFromUpstream(updated, before, resolution.lock));
      return { ...summary, targets, findings, versions, updatesAvailable, needsSync: differs && !updatesAvailable };
    },
  });
}
