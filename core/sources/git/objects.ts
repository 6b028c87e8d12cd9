/** Reading the objects of the user's checkout. */

import type { TreeFile } from "./backend.js";
import type { Checkout } from "./checkout.js";
import { git } from "./command.js";
import { parseBatch, parseTreeFiles } from "./output.js";

/** The content of each blob, named by its id or as `commit:path`; `undefined` for a name that is no blob. */
export async function readBlobs(checkout: Checkout, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const input = `${names.join("\n")}\n`;
  const output = await git(checkout, ["cat-file", "--batch", "--buffer"], { input }).run();
  return parseBatch(output, "--batch").map((blob) => blob?.content);
}

export async function readBlobsById(
  checkout: Checkout,
  files: readonly { id: string }[],
): Promise<Map<string, Buffer>> {
  const ids = [...new Set(files.map(({ id }) => id))];
  const blobs = await readBlobs(checkout, ids);
  return new Map(ids.flatMap((id, index) => (blobs[index] ? [[id, blobs[index]] as const] : [])));
}

/** The files of a commit below a folder, both from the top. */
export async function filesAt(checkout: Checkout, commit: string, folder: string): Promise<TreeFile[]> {
  const within = folder === "." ? [] : [`:(literal)${folder}/`];
  return parseTreeFiles(await git(checkout, ["ls-tree", "-r", "-z", commit, "--", ...within]).text());
}
