/** Which instruction files have text of their own, and which only repeat another's. */
import { chainTo, depthOf, isWithin } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { type Instruction, isReplacedByAdd } from "./find.js";
import { commonFolder } from "./scope.js";

export interface Placed extends Instruction {
  readonly paths: readonly string[];
}

export const isFolderWide = ({ rule }: Instruction): boolean => !rule || rule.applies === "always";

/** Equal for texts that differ only in how an editor saved them. The line feeds make `includes` match whole lines. */
export const gistOf = (text: string): string => `\n${text.replaceAll(/[ \t\r]+$/gm, "")}\n`;

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups.values()] as [T, ...T[]][];
}

/** The groups of files in different folders that are one file through symlinks. */
export function linkedGroups(all: readonly Placed[]): [Placed, ...Placed[]][] {
  const plain = all.filter(({ rule, text }) => !rule && text !== "");
  return groupBy(plain, ({ real }) => real).filter((same) => same.some(({ folder }) => folder !== same[0].folder));
}

/** By file, the instruction that carries its text: itself, or one that says all of it wherever it applies. */
export function findCarriers(all: readonly Placed[]): Map<string, Placed | undefined> {
  const wide = new Map<string, Placed[]>();
  const carriers = new Map<string, Placed | undefined>();
  function carry(one: Placed, carrier: Placed | undefined): void {
    carriers.set(one.file, carrier);
    if (carrier === one && isFolderWide(one)) append(wide, one.folder, one);
  }

  for (const same of linkedGroups(all)) {
    const topmostFirst = same.toSorted((a, b) => depthOf(a.folder) - depthOf(b.folder));
    for (const one of same) {
      const topmost = topmostFirst.find(({ folder }) => isWithin(folder, one.folder));
      carry(one, topmost);
    }
  }
  const longestFirst = all
    .filter(({ file }) => !carriers.has(file))
    .sort((a, b) => Number(isFolderWide(b)) - Number(isFolderWide(a)) || gistOf(b.text).length - gistOf(a.text).length);
  for (const one of longestFirst) {
    const reach = one.paths.length > 0 ? commonFolder(one.paths) : one.folder;
    // `add` looks for a file's text in that file's own folder alone.
    const around = (isReplacedByAdd(one.file) ? [reach] : chainTo(reach)).flatMap((folder) => wide.get(folder) ?? []);
    const gist = gistOf(one.text);
    carry(one, one.text === "" ? undefined : (around.find(({ text }) => gistOf(text).includes(gist)) ?? one));
  }
  return carriers;
}
