/** Semver ranges over git tags. Loaded only for sources that use one. */
import semver from "semver";
import { ContextsError } from "../base/error.js";
import { quoteAll } from "../base/words.js";

/** semver also takes `x` and the empty string for ranges, which nobody means as one. */
export function isRange(text: string): boolean {
  return /[\d*]/.test(text) && semver.validRange(text) !== null;
}

export function isVersion(tag: string): boolean {
  return semver.valid(tag) !== null;
}

/** The git tags that are versions, newest first. */
export function versionsAmong(tags: readonly string[]): string[] {
  return tags.filter(isVersion).sort((a, b) => semver.compareBuild(b, a));
}

export function highestTag(url: string, tags: readonly string[], range: string): string {
  if (!isRange(range)) {
    throw new ContextsError("invalid-source", `\`${range}\` is not a version range`, {
      hint: "write one such as `^1.2.0`, or use `ref` for a branch, git tag or commit",
    });
  }
  const versions = versionsAmong(tags);
  const highest = semver.maxSatisfying(versions, range);
  if (highest) return highest;
  throw new ContextsError("missing-ref", `\`${url}\` has no git tag in the range \`${range}\``, {
    hint: versions.length > 0 ? `its versions are ${quoteAll(versions)}` : "it has no git tag such as `v1.0.0`",
  });
}

export function isInRange(tag: string, range: string): boolean {
  return isRange(range) && semver.satisfies(tag, range);
}

/** The newest version that is no older than the version or range in use. Prereleases count only if that names one. */
export function latestVersion(tags: readonly string[], inUse: string): string | undefined {
  const floor = isRange(inUse) ? semver.minVersion(inUse) : null;
  if (!floor) return undefined;
  return versionsAmong(tags).find(
    (tag) => semver.gte(tag, floor) && (floor.prerelease.length > 0 || !semver.prerelease(tag)),
  );
}

/** A range that takes in `tag`, written as `range` is: `~1.2` becomes `~2.0`, and `1.x` becomes `2.x`. */
export function rangeFor(range: string, tag: string): string {
  if (semver.satisfies(tag, range)) return range;
  const version = semver.clean(tag) ?? tag;
  const [, operator = "^", numbers = "0.0.0", wildcards = ""] =
    /^((?:\^|~>?|=)?\s*v?)(\d+(?:\.\d+){0,2})((?:\.[x*])*)(?:[-+][\w.+-]+)?$/i.exec(range.trim()) ?? [];
  if (semver.prerelease(tag)) return operator + version;
  return operator + version.split(".", numbers.split(".").length).join(".") + wildcards;
}
