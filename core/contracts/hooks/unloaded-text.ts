/** The own text above a folder that a tool does not load by itself, such as an `AGENTS.md` beside a `CLAUDE.md`. */
import path from "node:path";
import { getOwn } from "../../base/records.js";
import { createOwnTextReader, type Installation } from "../../install/disk/own-text-reader.js";
import { fromRoot, type Project } from "../../install/disk/project.js";
import { PERSONAL_NAMES } from "../../tools/instruction-names.js";
import { loadedFiles, realPaths, withImportedFiles } from "../../tools/loading.js";
import { TOOLS_BY_NAME } from "../../tools/registry.js";
import type { ToolName } from "../../tools/tool.js";
import type { SessionSection } from "./session-data.js";

export async function unloadedOwnText(
  project: Project,
  vendor: ToolName,
  { whole, targets }: Installation,
): Promise<SessionSection[]> {
  const { root, cwd, checkout } = project;
  const textsAt = createOwnTextReader({ root, whole: new Set(whole), targetAt: (folder) => getOwn(targets, folder) });
  // A personal file is meant for one tool, and is not passed on to another.
  const texts = textsAt(fromRoot(project, ".")).filter(({ names }) =>
    names.some((name) => !PERSONAL_NAMES.includes(name)),
  );
  if (texts.length === 0) return [];
  const { loading } = TOOLS_BY_NAME[vendor];
  // A file that someone has overridden is meant to stay unread, so it counts as loaded.
  const files = loadedFiles({ ...loading, takes: "all" }, cwd, checkout?.top);
  const loaded = loading.imports ? await withImportedFiles(files) : new Set(realPaths(files));
  const unloaded = texts.filter(
    ({ folder, names }) => !realPaths(names.map((name) => path.join(root, folder, name))).some((at) => loaded.has(at)),
  );
  if (unloaded.length === 0) return [];
  const { toOwnExcerpt } = await import("../context/passage.js");
  const { indexLine } = await import("../../install/render/node.js");
  return unloaded.map(toOwnExcerpt).map((excerpt) => ({ text: excerpt.text, line: indexLine(excerpt, excerpt.file) }));
}
