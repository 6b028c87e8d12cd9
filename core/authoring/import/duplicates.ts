/** Which instruction files have text of their own, and which only repeat another's. */
import { chainTo, depthOf, isWithin } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { type Instruction, isReplacedByAdd } from "./find.js";
import { commonFolder } from "./scope.js";

export interface ScopedInstruction extends Instruction {
  readonly paths: readonly string[];
}

export const isFolderWide = ({ rule }: Instruction): boolean => !rule || rule.applies === "always";

/** Equal for texts that differ only in how an editor saved them. The line feeds make `includes` match whole lines. */
export const comparableText = (text: string): string => `\n${text.replaceAll(/[ \t\r]+$/gm, "")}\n`;

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups.values()] as [T, ...T[]][];
}

/** The groups of files in different folders that are one file through symlinks. */
export function linkedGroups(all: readonly ScopedInstruction[]): [ScopedInstruction, ...ScopedInstruction[]][] {
  const plain = all.filter(({ rule, text }) => !rule && text !== "");
  return groupBy(plain, ({ real }) => real).filter((same) => same.some(({ folder }) => folder !== same[0].folder));
}

/** By file, the instruction that carries its text: itself, or one that says all of it wherever it applies. */
export function findCoveringInstructions(
  all: readonly ScopedInstruction[],
): Map<string, ScopedInstruction | undefined> {
  const wide = new Map<string, ScopedInstruction[]>();
  const carriers = new Map<string, ScopedInstruction | undefined>();
  function carry(one: ScopedInstruction, carrier: ScopedInstruction | undefined): void {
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
    .sort(
      (a, b) =>
        Number(isFolderWide(b)) - Number(isFolderWide(a)) ||
        comparableText(b.text).length - comparableText(a.text).length,
    );
  for (const one of longestFirst) {
    const reach = one.paths.length > 0 ? commonFolder(one.paths) : one.folder;
    // `add` looks for a file's text in that file's own folder alone.
    const around = (isReplacedByAdd(one.file) ? [reach] : chainTo(reach)).flatMap((folder) => wide.get(folder) ?? []);
    const comparable = comparableText(one.text);
    carry(
      one,
      one.text === "" ? undefined : (around.find(({ text }) => comparableText(text).includes(comparable)) ?? one),
    );
  }
  return carriers;
}
