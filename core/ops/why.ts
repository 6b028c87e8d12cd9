import type { WhyResult } from "../../schema/generated/output/why.js";
import { depthOf, isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { isReadOnlyAgent } from "../contracts/policy/agents.js";
import { openWritePolicy } from "../contracts/policy/cached-policy.js";
import { createWriteChecker } from "../contracts/policy/check-write.js";
import { ownTextLookup } from "../install/disk/own-text-lookup.js";
import { createOwnTextReader } from "../install/disk/own-text-reader.js";
import { findProject, insideProject, type Project } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { listLock } from "../install/pipeline/list-lock.js";

export interface WhyOptions extends Session {
  /** A file or folder, from the working directory. It need not exist. */
  readonly path: string;
}

async function writersAt(
  project: Project,
  path: string,
  session: Session,
): Promise<Pick<WhyResult, "writers" | "writeReason">> {
  const writePolicy = await openWritePolicy(project, session);
  const checkWrite = createWriteChecker(writePolicy);
  const verdicts = writePolicy.agents.map((agent) => ({ agent, ...checkWrite(agent, path) }));
  const writers = verdicts.flatMap(({ agent, allowed, reason, approvals }) =>
    allowed ? { agent: agent.id, reason, needsApproval: approvals.length > 0 } : [],
  );
  return {
    writers,
    writeReason: verdicts.find(({ agent, allowed }) => !allowed && !isReadOnlyAgent(agent) && agent.deny.length === 0)
      ?.reason,
  };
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
    ownTexts: ownTexts.map(({ text, names, ...place }) => ({
      ...place,
      names: [...names],
      bytes: Buffer.byteLength(text),
    })),
    sources: sources.filter(({ name }) => used.has(name)),
    ...(await writersAt(project, path, options)),
  };
}
