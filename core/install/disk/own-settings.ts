/** Where a private output would replace something that a person wrote, or put it at risk. */
import { readIfPresent } from "../../base/files.js";
import { chainTo, joinPath } from "../../base/paths.js";
import { readAllExcluded } from "../../sources/git/exclude.js";
import { findIgnored } from "../../sources/git/ignored.js";
import { foundAt } from "./found.js";
import type { Disk } from "./inspect.js";
import { hasRegion, type Output } from "./output.js";
import type { Project } from "./project.js";
import { isIgnoreFile } from "./route-outputs.js";
import { setsKey } from "./route-regions.js";

/** The file whose text a route would replace, on the disk or in what the tool loads. What is `former` is ours. */
export function findReplaced(disk: Disk, output: Output, former: readonly Output[]): string | undefined {
  const { route, path, target = "." } = output;
  if (!route || isIgnoreFile(output)) return undefined;
  const { form } = route;
  if (disk.at(path).kind === "link") return path;
  if (form.kind === "list") return undefined;
  if (form.kind === "copy") {
    const isThere = (copy: Output): boolean => copy.path === path && foundAt(disk, copy).kind !== "absent";
    return disk.at(path).kind === "file" && !isThere(output) && !former.some(isThere) ? path : undefined;
  }
  const isSetIn = (file: string, absolute: string): boolean => setsKey(file, readIfPresent(absolute) ?? "", form);
  const files = chainTo(target).map((folder) => joinPath(folder, form.file));
  const userFile = form.userFile();
  return (
    files.find((file) => isSetIn(file, `${disk.root}/${file}`)) ?? (isSetIn(userFile, userFile) ? userFile : undefined)
  );
}

/** A settings file that git shows may be about to be committed. Once hidden, a pull would overwrite it unasked. */
export async function findVisibleSettings(
  { checkout }: Project,
  disk: Disk,
  outputs: readonly Output[],
): Promise<Set<string>> {
  const regions = outputs.filter((output) => hasRegion(output) && disk.at(output.path).kind === "file");
  const files = new Set(regions.map(({ path }) => path));
  for (const output of regions) if (foundAt(disk, output).kind !== "absent") files.delete(output.path);
  if (!checkout || files.size === 0) return new Set();
  for (const path of readAllExcluded(checkout)) files.delete(path);
  const ignored = await findIgnored(checkout, [...files]);
  return new Set([...files].filter((path) => !ignored.has(path)));
}
