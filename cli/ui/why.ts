import { chainTo } from "../../core/base/paths.js";
import { itemId } from "../../core/formats/items/item-id.js";
import type { WhyResult } from "../../schema/generated/output/why.js";
import { layerName, sourceLines } from "./list.js";
import { withScope } from "./scope.js";
import { table } from "./table.js";
import { paint } from "./terminal.js";

const REASONS = {
  local: "named in `local`",
  ancestor: "an ancestor of the node below",
  root: "the root of its tree",
  rule: "a rule",
} as const;

function sectionLines(
  heading: string,
  target: WhyResult["targets"][number] | undefined,
  own: WhyResult["ownTexts"],
): string[] {
  if (!target && own.length === 0) return [];
  const names = [...new Set([...(target?.linkedAs ?? []), ...own.flatMap((text) => text.names)])];
  const rows = [
    ...(target?.layers ?? []).map((layer) => [layerName(layer), layer.via ? paint("dim", REASONS[layer.via]) : ""]),
    ...own.map(({ path }) => [path, paint("dim", "hand-written")]),
  ];
  return [`${heading} (${names.join(", ")}${target ? `; tag ${target.tag}` : ""})`, ...table(rows, "  ")];
}

function folderLines(folder: string, { targets, ownTexts }: WhyResult): string[] {
  const [heading, here] = [paint("bold", folder), targets.filter(({ target }) => target === folder)];
  const own = ownTexts.filter((text) => text.folder === folder);
  const team = here.find(({ scope }) => !scope);
  return [
    ...sectionLines(heading, team, own),
    ...here.flatMap((target) => (target === team ? [] : sectionLines(withScope(heading, target), target, []))),
  ];
}

export function targetLines(result: WhyResult): string[] {
  const { path, sources, items = [] } = result;
  const sections = [
    ...items.map((item) => withScope(`\`${path}\` holds part of \`${itemId(item)}\` of \`${item.source}\``, item)),
    ...chainTo(path).flatMap((folder) => folderLines(folder, result)),
  ];
  if (sections.length === 0) return [`No installed context reaches \`${path}\``];
  return [...sections, ...(sources.length > 0 ? ["", ...sourceLines(sources)] : [])];
}

export function writerLines({ writers, writeReason }: WhyResult): string[] {
  if (writers.length === 0) return writeReason ? ["", `No agent may write there: it ${writeReason}`] : [];
  const rows = writers.map(({ agent, reason, needsApproval }) => [
    agent,
    `it ${reason}${needsApproval ? "; a person must approve" : ""}`,
  ]);
  return ["", paint("bold", "May write there"), ...table(rows, "  ")];
}
