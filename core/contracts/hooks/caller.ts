/** Which project and which agents a hook is running for. */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { upwardsFrom } from "../../base/paths.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { expectsLock, findProject, noLockError, type Project } from "../../install/disk/project.js";
import { isTop } from "../../sources/git/checkout.js";
import { type Agent, findAgent, normalizeHandle } from "../policy/agents.js";

/** The start of the name of each subagent and skill that `setup` writes. */
export const NAME_PREFIX = "contexts-";

export interface HookCaller {
  /** From `--agent` or `CONTEXTS_AGENT`. */
  readonly agent: string | undefined;
  /** The vendor's name for the subagent that is at work. */
  readonly subagent: string | undefined;
}

/** Whether the call runs under a contract for certain. Any other subagent has one only if the policy knows its name. */
export const namesAgent = ({ agent, subagent }: HookCaller): boolean =>
  agent !== undefined || Boolean(subagent?.startsWith(NAME_PREFIX));

/** Valid for every vendor. A name that had to be changed gets a hash, so that it is unique whoever else is an agent. */
export function subagentName(id: string): string {
  const handle = normalizeHandle(id);
  const words =
    handle
      .normalize("NFD")
      .replaceAll(/\p{M}/gu, "")
      .slice(0, 40)
      .match(/[a-z0-9]+/g) ?? [];
  return NAME_PREFIX + (words.join("-") === handle ? words : [...words, sha256(handle).slice(0, 8)]).join("-");
}

/** The subagent first. It is bound by its caller's contract too, or any agent could widen its own by delegating. */
export function agentsOfCaller(agents: readonly Agent[], { agent, subagent }: HookCaller): Agent[] {
  const delegate = subagent && agents.find(({ id }) => subagent === id || subagent === subagentName(id));
  if (!delegate && subagent?.startsWith(NAME_PREFIX)) {
    throw new ContextsError("unknown-agent", `the subagent \`${subagent}\` has no contract`, {
      hint: "run `contexts setup`",
    });
  }
  return [...(delegate ? [delegate] : []), ...(agent === undefined ? [] : [findAgent(agents, agent)])];
}

/** The nearest folder with a lock, inside one checkout. A manifest alone does not count: it may be a source's. */
export function lockedRootOf(folder: string): string | undefined {
  for (const above of upwardsFrom(folder)) {
    if (statOf(path.join(above, LOCK_NAME))) return above;
    if (isTop(above)) break;
  }
  return undefined;
}

/** No contract is taken from a project that has lost its lock, since its trees would give another. */
export function projectOfCaller(cwd: string, caller: HookCaller): Project {
  const nearest = findProject({ cwd });
  const root = lockedRootOf(nearest.cwd);
  if (root === undefined && namesAgent(caller) && expectsLock(nearest)) throw noLockError(nearest);
  return root === undefined || root === nearest.root ? nearest : { ...findProject({ cwd: root }), cwd: nearest.cwd };
}
