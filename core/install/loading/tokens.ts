/** The parts that reach a tool's model at a path, and how many tokens they take. */
import fs from "node:fs";
import { estimateTokenCount } from "tokenx";
import type { ToolTokens } from "../../../schema/generated/output/why.js";
import { ifPossible } from "../../base/files.js";
import { chainTo, parentOf } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import type { CodingTool } from "../../tools/tool.js";
import type { Project } from "../disk/project.js";
import { openLoadingModel } from "./loading-model.js";
import type { LoadedPart } from "./part.js";

/** A fenced block, which stays, or a comment that starts a line. */
const FENCE_OR_COMMENT = /(^ {0,3}(```|~~~)[^]*?(?:^ {0,3}\2|(?![^])))|^ {0,3}<!--[^]*?(?:-->\n?|(?![^]))/gm;

/** A tool starts in the folder of a file. */
function folderOf({ root }: Project, path: string): string {
  const file = chainTo(path).find((one) => ifPossible(() => fs.statSync(`${root}/${one}`).isFile()));
  return file === undefined ? path : parentOf(file);
}

export function createPartLister(project: Project, path: string): (tool: CodingTool) => Promise<LoadedPart[]> {
  const [model, folder] = [openLoadingModel(project, "machine"), folderOf(project, path)];
  const counts = new Map<string, number>();
  return async (tool) => {
    const parts = [...(await model.textAt(tool, folder)).parts, ...(await model.skillsAt(tool, folder))];
    return parts.map((part) => {
      const text = tool.loading.dropsComments ? part.text.replaceAll(FENCE_OR_COMMENT, "$1") : part.text;
      return { ...part, text, tokens: getOrAdd(counts, text, () => estimateTokenCount(text)) };
    });
  };
}

export const sumOfTokens = (parts: readonly LoadedPart[]): number => parts.reduce((sum, { tokens }) => sum + tokens, 0);

export function tokensByTool(project: Project, path: string): Promise<ToolTokens[]> {
  const partsFor = createPartLister(project, path);
  async function tokensOf(tool: CodingTool): Promise<ToolTokens> {
    const parts = await partsFor(tool);
    const of = (kind: LoadedPart["kind"]): number => sumOfTokens(parts.filter((part) => part.kind === kind));
    const tokens = sumOfTokens(parts);
    return { name: tool.name, tokens, instructions: of("instructions"), rules: of("rule"), skills: of("skill") };
  }
  return Promise.all(CODING_TOOLS.map(tokensOf));
}
