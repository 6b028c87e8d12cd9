/** The part of a write policy that follows from the files of a commit. */
import { joinPath, relativePath } from "../../base/paths.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { filesAt, readBlobs } from "../../sources/git/objects.js";
import { memoizeInStore } from "../../sources/store/store.js";
import { findWorkspaces } from "./lockfiles.js";
import { linksAmong } from "./symlinks.js";
import type { WritePolicy } from "./write-policy.js";

/** A key that would be empty is left out. */
export type CommittedLayout = Pick<WritePolicy, "links" | "workspaces">;

async function readLayout(checkout: Checkout, commit: string): Promise<CommittedLayout> {
  const { prefix } = checkout;
  const files = await filesAt(checkout, commit, prefix);
  async function read(paths: readonly string[]): Promise<string[]> {
    const objects = paths.map((path) => `${commit}:${joinPath(prefix, path)}`);
    return (await readBlobs(checkout, objects)).map((blob) => blob?.toString() ?? "");
  }
  // Git reads one name a line.
  const named = files.flatMap(({ path }) => (path.includes("\n") ? [] : path));
  const paths = prefix === "." ? named : named.map((path) => relativePath(prefix, path));
  const [links, workspaces] = await Promise.all([linksAmong(checkout, files), findWorkspaces(paths, read)]);
  return { ...(links.length > 0 && { links }), ...(Object.keys(workspaces).length > 0 && { workspaces }) };
}

/** Listing a large repository is slow, so the store keeps the result. `commit` must therefore be an id, and not a ref. */
export function layoutAt(checkout: Checkout, commit: string): Promise<CommittedLayout> {
  return memoizeInStore("layouts", `${commit}\0${checkout.prefix}`, () => readLayout(checkout, commit));
}
