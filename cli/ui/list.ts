import { shortCommit } from "../../core/base/words.js";
import { itemId } from "../../core/formats/items/item-id.js";
import { describeChain } from "../../core/formats/lock/dependencies.js";
import type { LayerSummary, ListResult, Requirement, SourceSummary } from "../../schema/generated/output/list.js";
import { withScope } from "./scope.js";
import { table } from "./table.js";

export const layerName = ({ source, path }: LayerSummary): string => `${source}:${path}`;

function requirementLine({ chain, wanted }: Requirement): string {
  return `  required by ${describeChain(chain)}${wanted ? ` (${wanted})` : ""}`;
}

export function sourceLines(sources: readonly SourceSummary[]): string[] {
  const rows = sources.map(({ name, url, wanted, resolved, commit, tags, scope }) => [
    withScope(name, { scope }),
    wanted ? `${url}#${wanted}` : url,
    commit ? `${shortCommit(commit)}${resolved && resolved !== wanted ? ` (${resolved})` : ""}` : "folder",
    tags.length > 0 ? `tags: ${tags.join(", ")}` : "",
  ]);
  return table(rows).flatMap((row, index) => [row, ...(sources[index]?.requiredBy ?? []).map(requirementLine)]);
}

export function listLines({ sources, entries, items }: ListResult): string[] {
  if (entries.length + items.length === 0) return [...sourceLines(sources), "Nothing is installed"];
  const rows = entries.map(({ target, tag, linkedAs, layers, scope }) => [
    withScope(target, { scope }),
    tag,
    linkedAs.join(" "),
    layers.map(layerName).join(" + "),
  ]);
  const itemRows = items.map((item) => [
    withScope(itemId(item), item),
    item.source,
    item.state === "held" ? "held" : (item.tools ?? []).join(" "),
  ]);
  const sections = [
    sourceLines(sources),
    rows.length > 0 ? table([["TARGET", "TAG", "LINKED AS", "LAYERS"], ...rows]) : [],
    itemRows.length > 0 ? table([["ITEM", "SOURCE", "TOOLS"], ...itemRows]) : [],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}
