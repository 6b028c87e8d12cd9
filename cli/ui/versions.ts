import { shortCommit } from "../../core/base/words.js";
import { isFullSha } from "../../core/sources/refs.js";
import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { summaryLines } from "./changes.js";
import { withScope } from "./scope.js";
import { table } from "./table.js";

const shown = (version = "-"): string => (isFullSha(version) ? shortCommit(version) : version);

const HELD_BACK = "Newer versions lie outside the ranges: `contexts update --latest` widens those in the manifest";
export const NEEDS_SYNC = "No updates, but the manifest or a local layer has changed: run `contexts sync`";

export function versionLines(result: ChangesResult): string[] {
  const { versions = [], updatesAvailable, needsSync } = result;
  const changes = summaryLines({ ...result, moved: [], backups: [] });
  const otherwise = needsSync ? NEEDS_SYNC : "Up to date";
  if (!updatesAvailable && versions.every(({ current, latest }) => current === latest)) return [...changes, otherwise];
  const rows = versions.map(({ source, current, wanted, latest, scope }) => [
    withScope(source, { scope }),
    ...[current, wanted, latest].map(shown),
  ]);
  const isHeld = versions.some(({ wanted, latest }) => wanted !== latest);
  return [
    ...(rows.length > 0 ? table([["SOURCE", "CURRENT", "WANTED", "LATEST"], ...rows]) : []),
    ...changes,
    updatesAvailable ? "Updates are available: read them with `contexts diff --remote`" : otherwise,
    ...(isHeld ? [HELD_BACK] : []),
  ];
}
