import type { WhyResult } from "../../schema/generated/output/why.js";
import { depthOf, isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { openWritePolicy } from "../contracts/policy/cached-policy.js";
import { writersAt } from "../contracts/policy/writers.js";
import { ownTextLookup } from "../install/disk/own-text-lookup.js";
import { createOwnTextReader } from "../install/disk/own-text-reader.js";
import { findProject, insideProject } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { listLock } from "./list.js";

export interface WhyOptions extends Session {
  /** A file or folder, from the working directory. It need not exist. */
  readonly path: string;
}

/** The layers and own texts that an agent working at a path gets, from the project's root down, and who may write there. */
export async function why(options: WhyOptions): Promise<WhyResult> {
  const project = findProject(options);
  const path = insideProject(project, options.path);
  const { lock } = readProjectState(project);
  const { entries, sources } = listLock(lock);
  const ownTexts = createOwnTextReader(ownTextLookup(project.root, lock))(path);
  const targets = entries
    .filter(({ target }) => isWithin(target, path))
    .sort((a, b) => depthOf(a.target) - depthOf(b.target));
  const used = new Set(targets.flatMap(({ layers }) => layers.map(({ source }) => source)));
  return {
    path,
    targets,
    ownTexts: ownTexts.map(({ text, names, ...own }) => ({
      ...own,
      names: [...names],
      bytes: Buffer.byteLength(text),
    })),
    sources: sources.filter(({ name }) => used.has(name)),
    ...writersAt(await openWritePolicy(project, options), path),
  };
}
