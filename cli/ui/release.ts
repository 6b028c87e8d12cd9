import { tokenChange } from "../../core/authoring/review/markdown.js";
import { count, shortCommit } from "../../core/base/words.js";
import { itemId } from "../../core/formats/items/item-id.js";
import type { PublishResult } from "../../schema/generated/output/publish.js";
import { findingLines } from "./findings.js";
import { confirmWith } from "./prompts.js";
import { shorten, table } from "./table.js";

function preview({ findings, changes, items = [], previous, tokens }: PublishResult): string[] {
  const rows = changes.map((change) => [
    change.status,
    change.from ? `${change.from} -> ${change.path}` : change.path,
    change.tokens === 0 ? "" : tokenChange(change.tokens),
  ]);
  const itemRows = items.map((item) => [
    item.status,
    itemId(item) + (item.tag === undefined ? "" : ` (tag ${item.tag})`),
    item.needsApproval ? "runs by itself, so each project must approve it" : "",
  ]);
  const span = previous ? `changed since ${previous}` : "in the first version";
  return [
    ...findingLines(findings),
    `${count(changes.length, "file")} ${span}, ${tokenChange(tokens)}`,
    ...shorten(table(rows, "  ")),
    ...(items.length > 0 ? [`${count(items.length, "item")} ${span}`, ...shorten(table(itemRows, "  "))] : []),
  ];
}

function target({ tag, commit, branch, remote }: PublishResult): string {
  return `${tag} (${branch} at ${shortCommit(commit)}) to ${remote}`;
}

export function confirmRelease(release: PublishResult): Promise<boolean> {
  return confirmWith([...preview(release), `Next: ${target(release)}`], `Publish ${release.tag}?`, false);
}

export function releaseLines(result: PublishResult, wasShown: boolean, dryRun = false): string[] {
  if (!result.passed) return [...findingLines(result.findings), "Nothing was published: correct the errors first"];
  if (dryRun) return [...preview(result), `Would publish ${target(result)}`];
  if (!result.published) return ["Nothing was published"];
  return [...(wasShown ? [] : preview(result)), `Published ${target(result)}`];
}
