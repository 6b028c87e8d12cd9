import { count } from "../../core/base/words.js";
import { hasRepairs } from "../../core/ops/doctor.js";
import type { Check, Repair } from "../../schema/generated/output/doctor.js";
import { hintLines } from "./errors.js";
import { findingLines } from "./findings.js";
import { confirmWith } from "./prompts.js";
import { shorten, table } from "./table.js";
import { paint } from "./terminal.js";

const STYLES = { ok: "green", skipped: "dim", warning: "yellow", error: "red" } as const;

const INDENT = " ".repeat("warning  ".length);

export function doctorCheckLines(checks: readonly Check[]): string[] {
  const rows = table(checks.map(({ name, summary }) => [name, summary]));
  return checks.flatMap(({ state, findings }, index) => [
    paint(STYLES[state], state.padEnd(INDENT.length)) + rows[index],
    ...findingLines(findings).map((line) => line.replaceAll(/^/gm, `${INDENT}  `)),
  ]);
}

function repairLines({ applied, restored, usesLinks, backups }: Repair): string[] {
  const [set, undo, change] = applied ? ["Set", "Undid", "Switched"] : ["Would set", "Would undo", "Would switch"];
  return [
    ...backups.map(({ path, backup }) => `${set} the edited \`${path}\` aside as \`${backup}\``),
    ...(restored.length > 0 ? [`${undo} ${count(restored.length, "stand-in copy", "stand-in copies")}`] : []),
    ...(applied ? [] : shorten(restored.map((path) => `  ${path}`))),
    ...(usesLinks ? [`${change} this checkout to links`] : []),
  ];
}

export function fixLines(repair: Repair, dryRun: boolean | undefined): string[] {
  if (!hasRepairs(repair)) return ["No stand-in copies to undo"];
  if (!repair.applied) return dryRun ? repairLines(repair) : ["Nothing was changed"];
  const next = repair.usesLinks
    ? "finish with `contexts install`"
    : "run your git command again, then `contexts install`; until then agents get no instructions here";
  return [...repairLines(repair), ...hintLines(next)];
}

export function confirmRepair(preview: Repair): Promise<boolean> {
  return confirmWith(repairLines(preview), "Go on?");
}
