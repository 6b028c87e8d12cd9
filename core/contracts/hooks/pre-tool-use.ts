/** Whether a tool call may write its files. */

import path from "node:path";
import type { Decision } from "../../../schema/generated/output/hook.js";
import { isInside } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { pathAliasesOf } from "../../install/disk/path-aliases.js";
import { findProject, fromRoot, HISTORY_NAME, type Project } from "../../install/disk/project.js";
import { gitFoldersOf } from "../../sources/git/checkout.js";
import { governorsAbove } from "../context/governance.js";
import type { Agent } from "../policy/agents.js";
import { openWritePolicy } from "../policy/cached-policy.js";
import { createWriteChecker, REGION_REASONS } from "../policy/check-write.js";
import { GUARD_REASONS } from "../policy/guard-matching.js";
import { manifestsCoveredBy } from "../policy/lockfiles.js";
import type { WritePolicy } from "../policy/write-policy.js";
import { agentsOfCaller, type HookCaller, lockedRootOf, namesAgent, projectOfCaller } from "./caller.js";
import type { ToolWrite } from "./event.js";
import type { ToolEdit } from "./tool-edit.js";

export interface HookDecision {
  readonly decision: Decision;
  readonly reason: string;
}

const OFFLINE = { offline: true };
const MAX_REASONS = 10;
/** With no agent set these are open even in locked code, so that a person can have them repaired. */
const RECORDS = [LOCK_NAME, HISTORY_NAME, ...MANIFEST_NAMES];

const deny = (reason: string): HookDecision => ({ decision: "deny", reason });
const ask = (reason: string): HookDecision => ({ decision: "ask", reason });

/** False only if a plain pattern has a word that the path lacks. Compiling them all costs more than the rest of a call. */
function couldMatch(pattern: string, file: string): boolean {
  const words = /^[\w.*/-]+$/.test(pattern) ? pattern.toLowerCase().split(/[*/]/) : [];
  return words.every((word) => file.toLowerCase().includes(word));
}

/** The reason is the end of a sentence that starts with the path. `leadsToOwn` is set for a link to the user's own text. */
function decidePath(
  policy: WritePolicy,
  agents: readonly Agent[],
  file: string,
  leadsToOwn: boolean,
): HookDecision | undefined {
  const asked = [file, ...manifestsCoveredBy(file, policy.workspaces)].join("\n");
  // Restricted files concern only agents, whose `allow` entries are compared with all the patterns.
  const guards = policy.guards.flatMap((guard) => {
    if (guard.restricted) return agents.length > 0 ? guard : [];
    return { ...guard, patterns: guard.patterns.filter((pattern) => couldMatch(pattern, asked)) };
  });
  const checkWrite = createWriteChecker({ ...policy, guards });
  const restriction = checkWrite.guardOf(file);
  if (restriction?.kind === "item" || restriction?.kind === "private") {
    return deny(`${GUARD_REASONS[restriction.kind]}. \`contexts why\` names the source`);
  }
  if (!leadsToOwn && restriction?.kind === "installed") {
    return deny(`${GUARD_REASONS.installed}. \`contexts why\` lists its layers`);
  }
  for (const agent of agents) {
    const { allowed, reason, owners, guard } = checkWrite(agent, file);
    const whom = (guard ? "" : quoteAll(owners)) || "a person";
    if (!allowed) return deny(`${reason}, so \`${agent.id}\` may not write it. Ask ${whom} for the change`);
  }
  if (restriction?.restricted) {
    return ask(`${GUARD_REASONS[restriction.kind]}, so a change needs the approval of a person`);
  }
  const locked = governorsAbove(policy.zones, file).filter((zone) => zone.locked);
  if (locked.length === 0) return undefined;
  const whom = quoteAll(new Set(locked.flatMap(({ owners }) => owners))) || "a person";
  const nodes = quoteAll(new Set(locked.map(({ node }) => node)));
  return ask(`is locked by the decision in ${nodes}, so a change needs the approval of ${whom}`);
}

async function decideBlockEdit(
  project: Project,
  policy: WritePolicy,
  file: string,
  edit: ToolEdit | undefined,
): Promise<HookDecision | undefined> {
  if (!edit || !policy.sharedFiles.includes(file)) return undefined;
  const kind = (await (await import("./block-edit.js")).editedRegion(project, file, edit))?.kind;
  if (!kind) return undefined;
  return deny(
    `${REGION_REASONS[kind]}. To change the ${kind === "block" ? kind : "entry"}, change its source, then run \`contexts sync\``,
  );
}

/** With no agent set, a file of another project, such as a worktree inside this one, is checked by that project. */
function projectOf(place: string, here: Project): Project | undefined {
  const root = lockedRootOf(path.dirname(place));
  if (root !== undefined && root !== here.root) return findProject({ cwd: root });
  return place.startsWith(here.root + path.sep) ? here : undefined;
}

/** A run's engine asks a person before it merges the work of a worktree, and nobody is there to answer a hook. */
function isApprovedLater({ checkout }: Project): boolean {
  const folders = process.env.CONTEXTS_WORKER && checkout ? gitFoldersOf(checkout) : undefined;
  return folders !== undefined && folders.own !== folders.common;
}

/** A contract needs the whole policy. Without one, whatever is missing or broken only leaves less to guard. */
async function policyFor(project: Project, caller: HookCaller): Promise<WritePolicy> {
  try {
    return await openWritePolicy(project, OFFLINE);
  } catch (error) {
    if (namesAgent(caller)) throw error;
    return (await import("./known-inputs.js")).knownPolicy(project);
  }
}

/** One call of the hook. */
interface HookCall {
  readonly here: Project;
  readonly caller: HookCaller;
  readonly policyOf: (project: Project) => Promise<WritePolicy>;
}

async function agentsOf({ here, caller, policyOf }: HookCall): Promise<Agent[]> {
  return caller.agent === undefined && !caller.subagent ? [] : agentsOfCaller((await policyOf(here)).agents, caller);
}

async function isOpenToAll({ here, caller }: HookCall, place: string): Promise<boolean> {
  if (isInside(here.root, place) || (caller.agent === undefined && !caller.subagent)) return false;
  return (await import("./scratch.js")).isScratch(here.root, place);
}

/** `real` is where the write's path leads in the end. */
async function decidePlace(
  call: HookCall,
  place: string,
  real: string,
  edit: ToolEdit | undefined,
): Promise<HookDecision | undefined> {
  if (await isOpenToAll(call, place)) return undefined;
  const agents = await agentsOf(call);
  const project = agents.length > 0 ? call.here : projectOf(place, call.here);
  if (!project) return undefined;
  const file = fromRoot(project, place);
  if (agents.length === 0 && RECORDS.includes(file)) return undefined;
  const policy = await call.policyOf(project);
  const leadsToOwn = edit?.kind !== "delete" && policy.sharedFiles.includes(fromRoot(project, real));
  const general = decidePath(policy, agents, file, leadsToOwn);
  if (general?.decision === "deny") return general;
  return (await decideBlockEdit(project, policy, file, edit)) ?? (isApprovedLater(project) ? undefined : general);
}

async function decideWrite(call: HookCall, { file, edit }: ToolWrite): Promise<HookDecision[]> {
  const places = pathAliasesOf(call.here, file);
  const decisions: HookDecision[] = [];
  for (const place of places) {
    const result = await decidePlace(call, place, places.at(-1) as string, edit);
    const [named, real] = [places[0] as string, place].map((other) => `\`${fromRoot(call.here, other)}\``);
    const subject = named === real ? named : `${named} leads to ${real}, which`;
    if (result) decisions.push({ ...result, reason: `${subject} ${result.reason}.` });
    if (result?.decision === "deny") break;
  }
  return decisions;
}

/** `undefined` if all the files may be written. It throws if it cannot tell. */
export async function decideWrites(
  writes: readonly ToolWrite[],
  cwd: string,
  caller: HookCaller,
): Promise<HookDecision | undefined> {
  const policies = new Map<string, Promise<WritePolicy>>();
  const call: HookCall = {
    here: projectOfCaller(cwd, caller),
    caller,
    policyOf: (project) => getOrAdd(policies, project.root, () => policyFor(project, caller)),
  };
  const decisions = (await Promise.all(writes.map((write) => decideWrite(call, write)))).flat();
  const decision = decisions.some((one) => one.decision === "deny") ? "deny" : decisions[0]?.decision;
  const reasons = new Set(decisions.flatMap((one) => (one.decision === decision ? one.reason : [])));
  return decision && { decision, reason: [...reasons].slice(0, MAX_REASONS).join("\n") };
}
