import { withLf } from "../base/hash.js";
import { isOffered } from "./folder.js";
import type { Checkout } from "./git/checkout.js";
import { filesAt, readBlobsById } from "./git/objects.js";
import { openCommit } from "./git-snapshot.js";
import type { Snapshot } from "./snapshot.js";

/** A folder of the checkout as it was at a commit, read as `openFolder` would have read it then. */
export async function folderAt(checkout: Checkout, commit: string, folder: string): Promise<Snapshot> {
  const listFiles = async (): ReturnType<typeof filesAt> =>
    (await filesAt(checkout, commit, folder)).filter((file) => isOffered(file.path));
  const snapshot = await openCommit({ listFiles, readBlobs: (files) => readBlobsById(checkout, files) }, folder, "all");
  return {
    ...snapshot,
    read: (file, limit) => withLf(snapshot.read(file, limit)),
    readExact: (file, limit) => snapshot.read(file, limit),
  };
}
