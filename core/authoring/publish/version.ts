import semver from "semver";
import type { PublishResult } from "../../../schema/generated/output/publish.js";
import { versionsAmong } from "../../sources/versions.js";

export type Bump = PublishResult["bump"];

/** The git tags that are releases, newest first. No range without a prerelease reaches one, so those do not count. */
export function releasesAmong(tags: readonly string[]): string[] {
  return versionsAmong(tags).filter((tag) => !semver.prerelease(tag));
}

/** With a `v`, unless the repo's versions go without. */
export function nextTag(tags: readonly string[], bump: Bump): string {
  const [latest] = releasesAmong(tags);
  const model = latest ?? versionsAmong(tags)[0] ?? "v";
  return `${model.startsWith("v") ? "v" : ""}${semver.inc(latest ?? "0.0.0", bump)}`;
}
