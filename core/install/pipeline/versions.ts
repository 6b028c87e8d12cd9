/** Where each source is, where `update` takes it, and where `update --latest` would. */
import type { SourceVersions } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { getOwn } from "../../base/records.js";
import type { Lock, LockedSource } from "../../formats/lock/lock.js";
import { isInRange, isVersion } from "../../sources/versions.js";
import { latestOf } from "../resolve/latest.js";
import type { ManifestDraft } from "../resolve/manifest-draft.js";

function versionOf({ resolved, commit }: Partial<LockedSource> = {}): string | undefined {
  return resolved && isVersion(resolved) ? resolved : commit;
}

export function compareVersions(draft: ManifestDraft, next: Lock): Promise<SourceVersions[]> {
  const rows = [...next.sources].map(async ([source, locked]): Promise<SourceVersions> => {
    const { url, version } = getOwn(draft.manifest.sources, source) ?? locked.request;
    const wanted = versionOf(locked);
    const latest = wanted && isVersion(wanted) ? await latestOf(draft, url, version ?? wanted) : undefined;
    return { source, current: versionOf(draft.locks.sides[0]?.sources.get(source)), wanted, latest: latest ?? wanted };
  });
  return Promise.all(rows);
}

/** Under `^0.1.0` even a minor release is out of range, and would pass unnoticed. */
export async function outOfRangeFindings(draft: ManifestDraft): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, { url, version }] of Object.entries(draft.manifest.sources)) {
    if (!version || !draft.unlocked.has(name)) continue;
    const latest = await latestOf(draft, url, version);
    if (!latest || isInRange(latest, version)) continue;
    findings.push({
      code: "held-back",
      severity: "note",
      message: `\`${name}\` has \`${latest}\`, but the manifest asks for \`${version}\``,
      hint: "take it with `contexts update --latest`",
    });
  }
  return findings;
}
