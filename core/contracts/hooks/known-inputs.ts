/**
 * What can still be known of a project whose trees, manifest or lock cannot all be read. It is never stored, since
 * `install` completes it without changing the lock.
 */
import type { Lock } from "../../formats/lock/lock.js";
import { withCurrentAliases } from "../../install/disk/aliases.js";
import type { Project } from "../../install/disk/project.js";
import { emptyProjectState, type ProjectState } from "../../install/disk/project-state.js";
import { lockAt, readLockfile } from "../../install/disk/read-lockfile.js";
import { type NodeSet, nodeSetOf } from "../context/node-set.js";
import type { ContractInputs } from "../policy/inputs.js";
import { withPrivateGuard } from "../policy/private-guard.js";
import { buildWritePolicy, type WritePolicy } from "../policy/write-policy.js";

/** The lock, both sides of a conflicted one, or the committed version of a damaged one. */
async function knownLocks(project: Project): Promise<readonly Lock[]> {
  try {
    return (await readLockfile(project)).sides;
  } catch {
    const committed = await lockAt(project, "HEAD");
    return committed ? [committed] : [];
  }
}

/** One for each known lock, or an empty one. */
export async function knownStates(project: Project): Promise<ProjectState[]> {
  const empty = emptyProjectState(project);
  const locks = await knownLocks(project);
  return locks.length > 0 ? locks.map((lock) => ({ ...empty, lock: withCurrentAliases(empty.disk, lock) })) : [empty];
}

/** The nodes of these sources alone. A source without a digest has no tree to open. */
function nodeSetWith(state: ProjectState, names: readonly string[]): Promise<NodeSet> {
  const sources = new Map(state.lock.sources);
  for (const [name, source] of sources) if (!names.includes(name)) sources.set(name, { ...source, digest: undefined });
  return nodeSetOf({ ...state, lock: { ...state.lock, sources } }, { offline: true });
}

async function knownInputsOf(projectState: ProjectState): Promise<ContractInputs> {
  const { project, lock } = projectState;
  const readable: string[] = [];
  for (const name of lock.sources.keys()) {
    if (await nodeSetWith(projectState, [name]).catch(() => undefined)) readable.push(name);
  }
  const nodeSet = await nodeSetWith(projectState, readable);
  return { projectState, nodeSet, writePolicy: buildWritePolicy(project.root, lock, nodeSet, undefined, undefined) };
}

export async function knownInputs(project: Project): Promise<ContractInputs[]> {
  return Promise.all((await knownStates(project)).map(knownInputsOf));
}

/** Our outputs, and the locked code of each tree that is at hand. It has no agents, as it would give them wrong limits. */
export async function knownPolicy(project: Project): Promise<WritePolicy> {
  const policies = (await knownInputs(project)).map(({ writePolicy }) => writePolicy);
  const policy: WritePolicy = {
    agents: [],
    zones: policies.flatMap(({ zones }) => zones),
    guards: policies.flatMap(({ guards }) => guards),
    sharedFiles: policies.flatMap(({ sharedFiles }) => sharedFiles),
  };
  return withPrivateGuard(project, policy).catch(() => policy);
}
