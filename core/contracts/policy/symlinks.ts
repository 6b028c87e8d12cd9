/** The project's own symlinks. A file behind one is also read under the link's name. */
import { posix } from "node:path";
import { chainTo, isWithin, joinPath, leadsOut, nameOf, parentOf, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { RENDERED_NAME } from "../../formats/lock/lock.js";
import { HOME } from "../../install/disk/layout.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git, splitPaths } from "../../sources/git/command.js";
import { readBlobs } from "../../sources/git/objects.js";

/** Both paths are from the project's root. */
export interface Link {
  readonly path: string;
  readonly destination: string;
}

const LONGEST_CHAIN = 8;

/** Those that a commit holds, less the ones that lead out of the project or to installed context. */
export async function linksAt(checkout: Checkout, commit: string): Promise<Link[]> {
  const listing = await git(checkout.folder, ["ls-tree", "-r", "-z", commit]).tryText();
  const entries = splitPaths(listing ?? "").flatMap((entry) => {
    const [, id, path] = /^120000 blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return id && path ? { id, path } : [];
  });
  if (entries.length === 0) return [];
  const values = await readBlobs(
    checkout,
    entries.map(({ id }) => id),
  );
  return entries.flatMap(({ path }, index) => {
    const value = values[index]?.toString();
    if (!value || posix.isAbsolute(value)) return [];
    const destination = posix.join(parentOf(path), value).replace(/\/$/, "");
    const isInstalled = isWithin(HOME, destination) || nameOf(destination) === RENDERED_NAME;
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
      const isLast = isWithin(link.destination, link.path) || chain.length >= LONGEST_CHAIN;
      return [alias, ...(isLast ? [] : aliasesOf(alias, [...chain, link]))];
    });
  }
  return (path) => (links.length > 0 ? aliasesOf(path.replace(/\/$/, ""), []) : []);
}
