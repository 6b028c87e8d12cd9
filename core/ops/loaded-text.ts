import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { quoteAll } from "../base/words.js";
import { findProject, insideProject } from "../install/disk/project.js";
import type { LoadedPart } from "../install/loading/part.js";
import { createPartLister, sumOfTokens } from "../install/loading/tokens.js";
import { CODING_TOOLS } from "../tools/registry.js";

export interface LoadedTextOptions extends Session {
  /** A file or folder, from the working directory. It need not exist. */
  readonly path: string;
  /** As `why` names it. */
  readonly tool: string;
}

export interface LoadedTextResult {
  readonly path: string;
  readonly tool: string;
  readonly tokens: number;
  /** Instructions from the root down, then rules, then skills. An imported file follows the one that imports it. */
  readonly parts: readonly LoadedPart[];
}

/** The text that a tool loads before any work, when it starts in the folder of a path. */
export async function loadedText(options: LoadedTextOptions): Promise<LoadedTextResult> {
  const tool = CODING_TOOLS.find(({ name }) => name === options.tool);
  if (!tool) {
    const hint = `choose one of ${quoteAll(CODING_TOOLS.map(({ name }) => name))}`;
    throw new ContextsError("usage", `there is no tool \`${options.tool}\``, { hint });
  }
  const project = findProject(options);
  const path = insideProject(project, options.path);
  const parts = await createPartLister(project, path)(tool);
  return { path, tool: tool.name, tokens: sumOfTokens(parts), parts };
}
