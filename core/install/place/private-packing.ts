/** npm does not read `.git/info/exclude`, so it would publish what a private install hides from git. */
import { ContextsError } from "../../base/error.js";
import { chainTo, joinPath, nameOf, parentOf, relativePath } from "../../base/paths.js";
import type { TargetOutput } from "../../formats/lock/lock.js";
import type { Disk } from "../disk/inspect.js";
import { configText } from "./config-files.js";
import { npmPacks } from "./publishers/packagers.js";

/** The folder of a package that npm would pack a file into. */
export async function findNpmPackage(disk: Disk, file: string): Promise<string | undefined> {
  for (const folder of chainTo(parentOf(file))) {
    const read = (name: string): string => configText(disk, joinPath(folder, name));
    if (read("package.json") && (await npmPacks(read, relativePath(folder, file)))) return folder;
  }
  return undefined;
}

/** npm packs no link, and an import holds no text. */
export async function refusePacked(disk: Disk, outputs: readonly TargetOutput[]): Promise<void> {
  for (const { path } of outputs.filter(({ kind }) => kind === "file" || kind === "block")) {
    const folder = await findNpmPackage(disk, path);
    if (folder === undefined) continue;
    const name = nameOf(path);
    const message = `npm would publish the private \`${path}\` with \`${joinPath(folder, "package.json")}\``;
    throw new ContextsError("tracked", message, {
      hint: `add \`"!**/${name}"\` to its \`files\` or, if it has none, \`${name}\` to the file that npm ignores by:\n\`.npmignore\`, or else \`.gitignore\`. A package with \`"private": true\` needs neither`,
    });
  }
}
