import { shortCommit } from "../../core/base/words.js";
import { describeChain } from "../../core/formats/lock/dependencies.js";
import type { LayerSummary, Requirement, SourceSummary } from "../../schema/generated/output/list.js";
import { table } from "./table.js";

export function layerName({ source, path }: LayerSummary): string {
  return `${source}:${path}`;
}

function requirementLine({ chain, wanted }: Requirement): string {
  return `  required by ${describeChain(chain)}${wanted ? ` (${wanted})` : ""}`;
}

export function sourceLines(sources: readonly SourceSummary[]): string[] {
  const rows = sources.map(({ name, url, wanted, resolved, commit, tags }) => [
    name,
    wanted ? `${url}#${wanted}` : url,
    commit ? `${shortCommit(commit)}${resolved && resolved !== wanted ? ` (${resolved})` : ""}` : "folder",
    tags.length > 0 ? `tags: ${tags.join(", ")}` : "",
  ]);
  return table(rows).flatMap((row, index) => [row, ...(sources[index]?.requiredBy ?? []).map(requirementLine)]);
}
