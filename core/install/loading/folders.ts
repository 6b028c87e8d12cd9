/** The folders of a project in which a tool can get other text than in the folder above. */
import { isFolder } from "../../base/files.js";
import { compareText, depthOf } from "../../base/paths.js";
import type { Lock } from "../../formats/lock/lock.js";
import { asInstructionFile } from "../../tools/instruction-names.js";
import { IN_SKILLS_FOLDER } from "../disk/own-text-lookup.js";
import type { Project } from "../disk/project.js";
import { listFiles } from "../pipeline/chain-size.js";

/** The root, the targets of these locks and each folder with an instruction file, outermost first. */
export async function foldersWithText(project: Project, locks: readonly Lock[]): Promise<string[]> {
  const own = (await listFiles(project)).flatMap((path) => {
    const file = asInstructionFile(path);
    return file && !IN_SKILLS_FOLDER.test(path) ? file.folder : [];
  });
  return [...new Set([".", ...own, ...locks.flatMap(({ targets }) => [...targets.keys()])])]
    .filter((folder) => isFolder(`${project.root}/${folder}`))
    .sort((a, b) => depthOf(a) - depthOf(b) || compareText(a, b));
}
