/** The project's own symlinks. A file behind one is also read under the link's name. */

import { posix } from "node:path";
import { chainTo, isWithin, joinPath, leadsOut, nameOf, parentOf, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { RENDERED_NAME } from "../../formats/lock/lock.js";
import { CONTEXTS_FOLDER } from "../../install/disk/layout.js";
import type { TreeFile } from "../../sources/git/backend.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { readBlobsById } from "../../sources/git/objects.js";

/** Both paths are from the project's root. */
export interface Link {
  readonly path: string;
  readonly destination: string;
}

const MAX_CHAIN_LENGTH = 8;

/** The links among a commit's files, except those that lead out of the project or to installed context. */
export async function linksAmong(checkout: Checkout, all: readonly TreeFile[]): Promise<Link[]> {
  const files = all.filter(({ isLink }) => isLink);
  const values = await readBlobsById(checkout, files);
  return files.flatMap((file) => {
    const path = relativePath(checkout.prefix, file.path);
    const value = values.get(file.id)?.toString();
    if (!value || posix.isAbsolute(value)) return [];
    const destination = posix.join(parentOf(path), value).replace(/\/$/, "");
    const isInstalled = isWithin(CONTEXTS_FOLDER, destination) || nameOf(destination) === RENDERED_NAME;
    return isInstalled || leadsOut(destination) ? [] : { path, destination };
  });
}

/** Finds the other paths by which links lead to a path. */
export function createAliasFinder(links: readonly Link[]): (path: string) => string[] {
  const byDestination = new Map<string, Link[]>();
  for (const link of links) append(byDestination, link.destination, link);
  function aliasesOf(path: string, chain: readonly Link[]): string[] {
    const leading = chainTo(path).flatMap((step) => byDestination.get(step) ?? []);
    return leading.flatMap((link) => {
      if (chain.includes(link)) return [];
      const alias = joinPath(link.path, relativePath(link.destination, path));
      // A link to a folder above itself gives names without end.
      const isLast = isWithin(link.destination, link.path) || chain.length >= MAX_CHAIN_LENGTH;
      return [alias, ...(isLast ? [] : aliasesOf(alias, [...chain, link]))];
    });
  }
  return (path) => (links.length > 0 ? aliasesOf(path.replace(/\/$/, ""), []) : []);
}
