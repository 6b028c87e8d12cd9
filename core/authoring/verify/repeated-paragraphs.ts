/** The paragraphs that some tool gets twice when it starts in a folder of a project. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { joinPath } from "../../base/paths.js";
import { count, quoteAll } from "../../base/words.js";
import type { Lock } from "../../formats/lock/lock.js";
import { inProjectFolders } from "../../install/disk/local-layer.js";
import { readInstructionFile } from "../../install/disk/own-text-reader.js";
import type { Project } from "../../install/disk/project.js";
import { foldersWithText } from "../../install/loading/folders.js";
import { openLoadingModel } from "../../install/loading/loading-model.js";
import {
  createRepeatFinder,
  groupByFiles,
  originName,
  type Place,
  paragraphsIn,
  type Repeat,
} from "../../install/loading/repeats.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import { FOREIGN_FOLDER } from "../stale/texts.js";
import { type FileLine, warning } from "./finding.js";

type ToolRepeat = Repeat & { readonly tool: string };

/** A place in a file of the project that a person can edit. Text from another repo has none. */
type Locate = (place: Place) => FileLine | undefined;

function createLocator(root: string, lock: Lock): Locate {
  const homes = inProjectFolders(root, lock);
  return ({ part, line, words }) => {
    if (part.source === undefined) return { path: part.path, line };
    const home = homes.get(part.source);
    if (home === undefined) return undefined;
    const path = joinPath(home, part.path);
    const found = paragraphsIn(readInstructionFile(root, path)?.text ?? "").find((one) => one.words === words);
    return { path, line: (found?.line ?? 0) + 1 };
  };
}

function describe(place: Place, locate: Locate): string {
  const own = locate(place);
  if (own) return `\`${own.path}:${own.line}\``;
  return `\`${originName(place.part)}\` (installed at \`${place.part.file}:${place.line}\`)`;
}

/** The copy to delete is the later one, unless only the earlier one is the project's to edit. */
function inEditOrder({ first, second }: Repeat, locate: Locate): [edit: Place, keep: Place] {
  return locate(first) && !locate(second) ? [first, second] : [second, first];
}

function toFinding(repeats: readonly [ToolRepeat, ...ToolRepeat[]], locate: Locate): VerifyFinding {
  const [repeat, ...others] = repeats;
  const [edit, keep] = inEditOrder(repeat, locate);
  const more = others.map((other) => describe(inEditOrder(other, locate)[0], locate).replaceAll("`", ""));
  const also =
    more.length > 0 ? `; the same goes for ${count(more.length, "more paragraph")}: ${quoteAll(more, 4)}` : "";
  const message = `\`${repeat.tool}\` gets this paragraph twice: from ${describe(keep, locate)} and ${describe(edit, locate)}${also}`;
  const at = locate(edit);
  const { source, path, file } = edit.part;
  const hint = at
    ? `delete it from \`${at.path}\`${source === undefined ? "" : ", and run `contexts sync`"}`
    : `delete it from \`${path}\` in the source \`${source}\`, or here and then run \`contexts propose\``;
  const origin = source === undefined ? undefined : { source, path, line: at?.line };
  return { ...warning("repeated-paragraph", at ?? { path: file, line: edit.line }, message, hint), origin };
}

/** What is one person's is left out, so that every clone gets the same findings. */
export async function repeatedParagraphFindings(project: Project, lock: Lock): Promise<VerifyFinding[]> {
  const [model, findRepeats] = [openLoadingModel(project, "repository"), createRepeatFinder()];
  const repeats: ToolRepeat[] = [];
  const folders = await foldersWithText(project, [lock]);
  for (const folder of folders.filter((one) => !FOREIGN_FOLDER.test(`${one}/`))) {
    for (const tool of CODING_TOOLS) {
      const shared = (await model.textAt(tool, folder)).parts.filter(({ scope }) => !scope);
      for (const repeat of findRepeats(shared)) repeats.push({ ...repeat, tool: tool.name });
    }
  }
  const locate = createLocator(project.root, lock);
  // A file that is a layer may also be read where it lies. Deleting the paragraph there would delete its only copy.
  const hasTwoCopies = ({ first, second }: Repeat): boolean => {
    const [a, b] = [first, second].map(locate);
    return first.part.source === second.part.source || !a || a.path !== b?.path;
  };
  return groupByFiles(repeats.filter(hasTwoCopies)).map((group) => toFinding(group, locate));
}
