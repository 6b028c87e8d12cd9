/** Whether a tool call may write its files. */

import path from "node:path";
import type { Decision } from "../../../schema/generated/output/hook.js";
import { getOrAdd } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { pathAliasesOf } from "../../install/disk/path-aliases.js";
import { findProject, fromRoot, HISTORY_NAME, type Project } from "../../install/disk/project.js";
import { governorsAbove } from "../context/governance.js";
import type { Agent } from "../policy/agents.js";
import { openWritePolicy } from "../policy/cached-policy.js";
import { createWriteChecker, REGION_REASONS } from "../policy/check-write.js";
import { GUARD_REASONS } from "../policy/guard-matching.js";
import { manifestsCoveredBy } from "../policy/lockfiles.js";
import type { WritePolicy } from "../policy/write-policy.js";
import { agentsOfCaller, type HookCaller, lockedProjectAt, lockedRootOf, NAME_PREFIX } from "./caller.js";
import type { ToolWrite } from "./event.js";
import type { ToolEdit } from "./tool-edit.js";

export interface HookDecision {
  readonly decision: Decision;
  readonly reason: string;
}

const OFFLINE = { offline: true };
const MAX_REASONS = 10;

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

/** `undefined` if all the files may be written. It throws if it cannot tell. */
export async function decideWrites(
  writes: readonly ToolWrite[],
  cwd: string,
  caller: HookCaller,
): Promise<HookDecision | undefined> {
  const here = lockedProjectAt(cwd);
  const isNamed = caller.agent !== undefined || caller.subagent?.startsWith(NAME_PREFIX);
  const policies = new Map<string, Promise<WritePolicy>>();
  const policyOf = (project: Project): Promise<WritePolicy> =>
    getOrAdd(policies, project.root, () => openWritePolicy(project, OFFLINE));
  // A vendor's own subagent may repair a broken policy. For any other file, the same error is thrown below.
  const policy = await (isNamed ? policyOf(here) : caller.subagent && policyOf(here).catch(() => undefined));
  const agents = policy ? agentsOfCaller(policy.agents, caller) : [];

  async function decideWrite({ file, edit }: ToolWrite): Promise<HookDecision[]> {
    const places = pathAliasesOf(here, file);
    const decisions: HookDecision[] = [];
    for (const place of places) {
      const project = agents.length > 0 ? here : projectOf(place, here);
      if (!project) continue;
      const inside = fromRoot(project, place);
      // Asked before the write policy is opened, so that a person can have a broken one repaired.
      if (agents.length === 0 && [LOCK_NAME, HISTORY_NAME, ...MANIFEST_NAMES].includes(inside)) continue;
      const rules = await policyOf(project);
      const leadsToOwn =
        edit?.kind !== "delete" && rules.sharedFiles.includes(fromRoot(project, places.at(-1) as string));
      const general = decidePath(rules, agents, inside, leadsToOwn);
      const result =
        general?.decision === "deny" ? general : ((await decideBlockEdit(project, rules, inside, edit)) ?? general);
      const [named, real] = [places[0] as string, place].map((other) => `\`${fromRoot(here, other)}\``);
      const subject = named === real ? named : `${named} leads to ${real}, which`;
      if (result) decisions.push({ ...result, reason: `${subject} ${result.reason}.` });
      if (result?.decision === "deny") break;
    }
    return decisions;
  }

  const decisions = (await Promise.all(writes.map(decideWrite))).flat();
  const decision = decisions.some((one) => one.decision === "deny") ? "deny" : decisions[0]?.decision;
  const reasons = new Set(decisions.flatMap((one) => (one.decision === decision ? one.reason : [])));
  return decision && { decision, reason: [...reasons].slice(0, MAX_REASONS).join("\n") };
}
