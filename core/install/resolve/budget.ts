/** Codex reads one file a folder from the root down, and cuts off what passes a limit that the whole chain shares. */
import type { Finding } from "../../../schema/generated/output.js";
import { chainTo, compareText, parentOf } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { CODEX_CHAIN_BYTES } from "../../tools/codex.js";

/** From what each folder adds, the size of all the text from the root down to it. */
export function chainSizes(sizeOf: (folder: string) => number): (folder: string) => number {
  const chains = new Map<string, number>();
  const measure = (folder: string): number => sizeOf(folder) + (folder === "." ? 0 : chainOf(parentOf(folder)));
  const chainOf = (folder: string): number => getOrAdd(chains, folder, measure);
  return chainOf;
}

/** One finding for each topmost of these folders whose chain passes the budget. `sizeOf` is what one folder adds. */
export function budgetFindings(
  folders: Iterable<string>,
  sizeOf: (folder: string) => number,
  budget: number | undefined,
  severity: Finding["severity"],
): Finding[] {
  const limit = budget ?? CODEX_CHAIN_BYTES;
  const all = new Set(folders);
  const chainOf = chainSizes(sizeOf);
  const isOver = (folder: string): boolean => all.has(folder) && chainOf(folder) > limit;
  const topmost = [...all].filter((folder) => isOver(folder) && chainTo(folder).find(isOver) === folder);
  return topmost.sort(compareText).map((path) => ({
    code: "over-budget",
    severity,
    path,
    message: `an agent in \`${path}\` gets ${chainOf(path).toLocaleString("en")} bytes, ${budget === undefined ? "and Codex reads only the first" : "over the budget of"} ${limit.toLocaleString("en")}`,
    hint: "move detail into files that the text links to; `contexts why <folder>` lists the layers",
  }));
}
