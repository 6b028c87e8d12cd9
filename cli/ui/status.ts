import { joinPath } from "../../core/base/paths.js";
import { count } from "../../core/base/words.js";
import { itemId } from "../../core/formats/items/item-id.js";
import { driftFindings, isClean } from "../../core/install/pipeline/drift.js";
import type { StatusResult } from "../../schema/generated/output/status.js";
import { hintLines } from "./errors.js";
import { findingLines } from "./findings.js";
import { shorten } from "./table.js";
import { paint } from "./terminal.js";

export function statusLines(result: StatusResult): string[] {
  const { entries, items, findings } = result;
  if (isClean(result)) {
    const targets = new Set(entries.map(({ target }) => target)).size;
    const installed = items.filter(({ state }) => state === "ok").length;
    const counts = [
      ...(targets > 0 || items.length === 0 ? [count(targets, "target")] : []),
      ...(items.length > 0 ? [count(installed, "item")] : []),
    ];
    return [...findingLines(findings), `No drift in ${counts.join(" and ")}`];
  }
  const wrong = [
    ...entries.map(({ state, target, linkName }) => ({ state, name: joinPath(target, linkName) })),
    ...items.map((item) => ({ state: item.state, name: itemId(item) })),
  ].filter(({ state }) => state !== "ok" && state !== "held");
  const hints = driftFindings(result).map(({ hint }) => hint);
  return [
    ...shorten(
      wrong.map(({ state, name }) => `${paint("red", state.padEnd(8))}  ${name}`),
      60,
    ),
    ...[...new Set(hints)].flatMap(hintLines),
    ...findingLines(findings),
  ];
}
