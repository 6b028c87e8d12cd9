import path from "node:path";
import { pathBetween, pathFault } from "../../base/paths.js";
import type { Project } from "../../install/disk/project.js";
import type { Checkout } from "../../sources/git/checkout.js";
import type { SourceAddress } from "../../sources/open.js";
import { parseLocation } from "../../sources/specifier.js";

/** The source's folder from the top of the checkout, if it lies in there. */
export function sourceFolderInCheckout(
  project: Project,
  { top }: Checkout,
  address: SourceAddress,
): string | undefined {
  const location = parseLocation(address.url);
  if (location.kind !== "folder") return undefined;
  const folder = pathBetween(top, path.resolve(project.root, location.path, address.path ?? "."));
  return pathFault(folder) ? undefined : folder;
}
