/** The newest version of a source, whatever range the manifest has. */

import { sourceEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import type { SourceAddress } from "../../sources/open.js";
import { namesOf } from "../../sources/refs.js";
import { isVersion, latestVersion, rangeFor } from "../../sources/versions.js";
import type { ManifestDraft } from "./manifest-draft.js";

/** `inUse` is the git tag or the range that the source is at. A branch, a commit or a folder has no latest version. */
export async function latestOf({ loader }: ManifestDraft, url: string, inUse: string): Promise<string | undefined> {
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

/** Lets each released source of the manifest reach its latest version. */
export async function latestEdits(draft: ManifestDraft): Promise<ManifestEdit[]> {
  const unlocked = Object.entries(draft.manifest.sources).filter(([name]) => draft.unlocked.has(name));
  return (await Promise.all(unlocked.map(([name, request]) => editsFor(draft, name, request)))).flat();
}
