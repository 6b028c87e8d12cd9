/** The rows of `add`, `install`, `sync` and `update` with `-r`. */
import { joinPath } from "../../core/base/paths.js";
import { count } from "../../core/base/words.js";
import type { FleetResult } from "../../core/install/fleet/run-in-repos.js";
import type { ChangesResult } from "../../schema/generated/output/changes.js";
import type { CommandOutcome } from "../command.js";
import { changeRows, pinLine, summaryLines } from "../ui/changes.js";
import { findingLines } from "../ui/findings.js";
import { confirmWith } from "../ui/prompts.js";
import { NEEDS_SYNC } from "../ui/versions.js";
import { type FleetRow, fleetLines, fleetOutcome } from "./table.js";

type Changes = FleetResult<ChangesResult>;

function scopeOf({ moved, targets, items = [] }: ChangesResult): string[] {
  return [
    ...moved.map(pinLine),
    ...(targets.length > 0 ? [count(targets.length, "target")] : []),
    ...(items.length > 0 ? [count(items.length, "item")] : []),
  ];
}

function changesRow(result: ChangesResult): FleetRow {
  const { applied, changes, findings } = result;
  if (changes.length === 0) return { state: "up to date", lines: findingLines(findings) };
  const ownText = summaryLines({ ...result, moved: [], targets: [], items: [] });
  return {
    state: applied ? "changed" : "would change",
    lines: [[...scopeOf(result), count(changes.length, "file")].join(", "), ...ownText, ...findingLines(findings)],
  };
}

function checkRow(result: ChangesResult): FleetRow {
  const held = findingLines(result.findings.filter(({ code }) => code === "held-back"));
  if (result.needsSync) return { state: "outdated", lines: [NEEDS_SYNC, ...held] };
  if (!result.updatesAvailable) return { state: "up to date", lines: held };
  return { state: "behind", lines: [scopeOf(result).join(", "), ...held] };
}

function fileLines({ projects }: Changes): string[] {
  return projects.flatMap(({ path, result }) => {
    const changes = result?.changes.map((change) => ({ ...change, path: joinPath(path, change.path) })) ?? [];
    return changeRows({ changes });
  });
}

export function fleetChangesOutcome(fleet: Changes, flags: { dryRun?: boolean; check?: boolean }): CommandOutcome {
  if (flags.check) return fleetOutcome(fleet, checkRow);
  const outcome = fleetOutcome(fleet, changesRow);
  // A person who declined has just read the table.
  const isDeclined = !flags.dryRun && fleet.projects.some(({ result }) => result?.applied === false);
  if (isDeclined) return { ...outcome, text: () => "Nothing was changed" };
  return { ...outcome, notes: (verbose) => (verbose ? fileLines(fleet) : []) };
}

export function confirmUpdates(preview: Changes): Promise<boolean> {
  const changing = preview.projects.filter(({ result }) => result?.changes.length).length;
  return confirmWith(fleetLines(preview, changesRow), `Apply this update? (${count(changing, "repo")})`);
}
