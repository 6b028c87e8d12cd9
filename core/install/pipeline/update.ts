/** What `update` says about the lock that it would write. */
import type { ChangesResult, TargetChange } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { quoteAll } from "../../base/words.js";
import { hasManifest } from "../../formats/lock/lock.js";
import type { PlacedResolution } from "../place/resolve-and-place.js";
import type { ManifestDraft } from "../resolve/manifest-draft.js";
import { selectSources } from "../resolve/select-sources.js";
import type { ChangeOptions } from "./plan.js";
import type { ScopeOptions } from "./scopes.js";
import { changedCopies, isFromUpstream, withoutConversions } from "./summary.js";

export interface UpdateOptions extends ChangeOptions, ScopeOptions {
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
function othersFindings(draft: ManifestDraft, only: readonly string[], changes: readonly TargetChange[]): Finding[] {
  const named = [...selectSources(draft, only).values()];
  const others = changes.map(({ target }) => target).filter((target) => !named.flat().includes(target));
  if (named.includes("all") || others.length === 0) return [];
  return [{ code: "also-moves", severity: "note", message: `the same commit also changes ${quoteAll(others)}` }];
}

/** What `check` passes or fails on. */
export const isCurrent = ({ updatesAvailable, needsSync }: ChangesResult): boolean => !updatesAvailable && !needsSync;

export function movesPins({ tag, ref, latest }: UpdateOptions): boolean {
  return tag === undefined || ref !== undefined || latest === true;
}

export async function reviewUpdate(
  options: UpdateOptions,
  { draft, resolution }: PlacedResolution,
  summary: Partial<ChangesResult>,
): Promise<Partial<ChangesResult>> {
  const { only = [], tag, ref, check } = options;
  const movePins = movesPins(options);
  const hasRanges = movePins && Object.values(draft.manifest.sources).some(({ version }) => version);
  const findings = [
    ...(movePins ? othersFindings(draft, only, summary.targets ?? []) : []),
    ...(movePins && options.offline ? [OFFLINE_NOTE] : []),
    ...(hasRanges && !options.offline ? await (await import("../resolve/latest.js")).outOfRangeFindings(draft) : []),
  ];
  const [before] = draft.locks.sides;
  const copiesChange = before !== undefined && hasManifest(before) && changedCopies(before, resolution.lock).length > 0;
  const versions =
    check && movePins
      ? await (await import("../resolve/latest.js")).compareVersions(draft, resolution.lock)
      : undefined;
  const updated = withoutConversions(summary.targets ?? [], before, resolution.lock);
  const targets = check ? updated : summary.targets;
  const differs = updated.length > 0 || copiesChange || summary.items !== undefined;
  const isAskedFor = tag !== undefined || ref !== undefined || !before || !hasManifest(before);
  const updatesAvailable = differs && (isAskedFor || isFromUpstream(updated, before, resolution.lock));
  return { targets, findings, versions, updatesAvailable, needsSync: differs && !updatesAvailable };
}
