import { joinPath } from "../../core/base/paths.js";
import { count } from "../../core/base/words.js";
import { isClean, STATE_HINTS } from "../../core/ops/status.js";
import type { StatusResult } from "../../schema/generated/output/status.js";
import { hintLines } from "./errors.js";
import { findingLines } from "./findings.js";
import { shorten } from "./table.js";
import { paint } from "./terminal.js";

export function statusLines(result: StatusResult): string[] {
  const { entries, findings } = result;
  const targets = new Set(entries.map(({ target }) => target));
  if (isClean(result)) return [...findingLines(findings), `No drift in ${count(targets.size, "target")}`];
  const wrong = entries.filter(({ state }) => state !== "ok");
  const isExplained = findings.some(({ code }) => code === "outdated");
  const hints = wrong.flatMap(({ state }) =>
    state === "ok" || (state === "outdated" && isExplained) ? [] : STATE_HINTS[state],
  );
  const rows = wrong.map(
    ({ state, target, linkName }) => `${paint("red", state.padEnd(8))}  ${joinPath(target, linkName)}`,
  );
  return [...shorten(rows, 60), ...[...new Set(hints)].flatMap(hintLines), ...findingLines(findings)];
}
