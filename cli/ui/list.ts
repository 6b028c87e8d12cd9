import { itemId } from "../../core/formats/items/item-id.js";
import type { ListResult } from "../../schema/generated/output/list.js";
import { layerName, sourceLines } from "./layers.js";
import { table } from "./table.js";

export function listLines({ sources, entries, items }: ListResult): string[] {
  if (entries.length + items.length === 0) return [...sourceLines(sources), "Nothing is installed"];
  const rows = entries.map(({ target, tag, linkedAs, layers }) => [
    target,
    tag,
    linkedAs.join(" "),
    layers.map(layerName).join(" + "),
  ]);
  const itemRows = items.map((item) => [
    itemId(item),
    item.source,
    item.state === "held" ? "held" : (item.tools ?? []).join(" "),
  ]);
  return [
    ...sourceLines(sources),
    ...(rows.length > 0 ? ["", ...table([["TARGET", "TAG", "LINKED AS", "LAYERS"], ...rows])] : []),
    ...(itemRows.length > 0 ? ["", ...table([["ITEM", "SOURCE", "TOOLS"], ...itemRows])] : []),
  ];
}
