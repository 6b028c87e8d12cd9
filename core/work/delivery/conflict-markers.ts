import type { Checkout } from "../../sources/git/checkout.js";
import { readBlobs } from "../../sources/git/objects.js";

const MARKER = /^(?:<{7,}|>{7,})(?: |\r?$)/gm;

/** How many lines that open or close a conflict each file has in a commit or tree. `files` are from the top. */
async function markersIn(checkout: Checkout, tree: string, files: readonly string[]): Promise<number[]> {
  const names = files.map((file) => `${tree}:${file.replaceAll("\n", "")}`);
  return (await readBlobs(checkout, names)).map((blob) => blob?.toString("latin1").match(MARKER)?.length ?? 0);
}

/** Those of `files` that have more conflict markers in `tree` than in any of `sides`, where a page may quote some. */
export async function filesWithNewConflictMarkers(
  checkout: Checkout,
  { tree, sides }: { tree: string; sides: readonly string[] },
  files: readonly string[],
): Promise<string[]> {
  const [found = [], ...before] = await Promise.all([tree, ...sides].map((one) => markersIn(checkout, one, files)));
  return files.filter((_, index) => before.every((side) => (found[index] ?? 0) > (side[index] ?? 0)));
}
