/** What a new lock means for the items: which of them change, and which wait. */

import type { ItemChange } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { compareText } from "../../base/paths.js";
import { sameData } from "../../base/records.js";
import { type LockedItem, layerOfItem, nameOfItem } from "../../formats/lock/items.js";
import type { Lock } from "../../formats/lock/lock.js";
import type { Resolution } from "../resolve/resolve.js";
import { approvalWord } from "../trust/approvals.js";

export function changedItems(before: Lock | undefined, after: Lock): ItemChange[] {
  const ids = new Set([...(before?.items.keys() ?? []), ...after.items.keys()]);
  return [...ids].sort(compareText).flatMap((id): ItemChange | [] => {
    const [from, to] = [before?.items.get(id), after.items.get(id)];
    // A rule that always applies has no output but its layer.
    const isSameLayer = !before || !id.startsWith("rule:") || sameData(layerOfItem(before, id), layerOfItem(after, id));
    if (sameData(from, to) && isSameLayer) return [];
    const change = !to ? "removed" : to.held ? "held" : from && !from.held ? "changed" : "added";
    return { ...nameOfItem(id), source: ((to ?? from) as LockedItem).source, change };
  });
}

export function approvalHint(id: string, sha256 = ""): string {
  return `approve it with \`contexts sync --allow-run ${approvalWord(id, sha256)}\``;
}

export function heldFindings({ items }: Lock): Finding[] {
  return [...items].flatMap(([id, { held, source, runs = [], sha256 }]): Finding | [] => {
    if (!held) return [];
    return {
      code: "held",
      severity: "note",
      message: `\`${id}\` of \`${source}\` is not installed until a person approves what it runs:\n${runs.map((line) => `  ${line}`).join("\n")}`,
      hint: approvalHint(id, sha256),
    };
  });
}

/** What was left out is said when a source's items change, and what is held is said each time. */
export function itemFindings({ lock, items }: Resolution, changes: readonly ItemChange[] = []): Finding[] {
  const changed = new Set(changes.map(({ source }) => source));
  const notes = [...(items?.findings ?? [])].flatMap(([source, findings]) =>
    findings.filter(({ code }) => code !== "left-out" || changed.has(source)),
  );
  return [...notes, ...heldFindings(lock)];
}
