/** The newest version of each source, and how it compares with the range that the manifest asks for. */
import type { LockedSource } from "../../../schema/generated/lock.js";
import type { SourceVersions } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { getOwn } from "../../base/records.js";
import type { Lock } from "../../formats/lock/lock.js";
import { sourceEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import type { SourceAddress } from "../../sources/open.js";
import { namesOf } from "../../sources/refs.js";
import { isInRange, isVersion, latestVersion, rangeFor } from "../../sources/versions.js";
import type { ManifestDraft } from "./manifest-draft.js";

/** `inUse` is the git tag or the range that the source is at. A branch, a commit or a folder has no latest version. */
async function latestOf({ loader }: ManifestDraft, url: string, inUse: string): Promise<string | undefined> {
  const repository = await loader.opener.repository(url);
  return latestVersion(namesOf(await repository.refs(), "tags"), inUse);
}

async function editsFor(
  draft: ManifestDraft,
  name: string,
  { url, ref, version }: SourceAddress,
): Promise<ManifestEdit[]> {
  const inUse = version ?? (ref && isVersion(ref) ? ref : undefined);
  const latest = inUse && (await latestOf(draft, url, inUse));
  if (!latest) return [];
  return sourceEdits(name, version ? { version: rangeFor(version, latest) } : { ref: latest });
}

/** Lets each unlocked source of the manifest reach its latest version. */
export async function latestEdits(draft: ManifestDraft): Promise<ManifestEdit[]> {
  const unlocked = Object.entries(draft.manifest.sources).filter(([name]) => draft.unlocked.has(name));
  return (await Promise.all(unlocked.map(([name, request]) => editsFor(draft, name, request)))).flat();
}

function versionOf({ resolved, commit }: Partial<LockedSource> = {}): string | undefined {
  return resolved && isVersion(resolved) ? resolved : commit;
}

/** Where each source is, where `update` takes it, and where `update --latest` would. */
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
