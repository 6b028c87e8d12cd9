/** A lock's `aliases` send outputs to any path of the project, so one counts only while its symlink is really there. */
import { isWithin, joinPath, nameOf, parentOf } from "../../base/paths.js";
import type { Lock } from "../../formats/lock/lock.js";
import { isItemPath } from "../../tools/items/paths.js";
import type { Disk } from "./inspect.js";
import { realPathIn } from "./item-outputs.js";
import type { Output } from "./output.js";
import { destinationOf } from "./path-aliases.js";

const LONGEST_LINK = 1024;

function findFalseAliases(disk: Disk, { aliases }: Lock): [alias: string, destination: string][] {
  return Object.entries(aliases ?? {}).filter(([alias, destination]) => {
    const link = joinPath(realPathIn(aliases, parentOf(alias)), nameOf(alias));
    const found = disk.at(link);
    // A checkout without symlinks holds one as a file with its value.
    const value = found.kind === "link" ? found.value : found.kind === "file" && disk.read(link).toString();
    if (!value || value.length > LONGEST_LINK || /[\0\n]/.test(value)) return true;
    return destinationOf(disk.root, link, value).replace(/\/$/, "") !== destination;
  });
}

/** Less those that only a false alias names, which may be any file of the project. */
export function withoutFalselyAliased(disk: Disk, lock: Lock, outputs: readonly Output[]): readonly Output[] {
  const destinations = findFalseAliases(disk, lock).map(([, destination]) => destination);
  if (destinations.length === 0) return outputs;
  const isBelieved = (output: Output): boolean =>
    // Its keys name a server or a hook of ours, in whatever file.
    output.kind === "member" ||
    !destinations.some((destination) => isWithin(destination, output.path)) ||
    // A settings file is never ours as a whole.
    (output.kind === "file" ? output.folder !== undefined && isItemPath(output.folder) : isItemPath(output.path));
  return outputs.filter((output) => output.item === undefined || isBelieved(output));
}
