/** Whether a tool call may write its files. */
import path from "node:path";
import type { Decision } from "../../schema/generated/output/hook.js";
import { quoteAll } from "../base/words.js";
import type { Agent } from "../contract/agents.js";
import type { Charter } from "../contract/charter.js";
import { BLOCK_REASON, createJudge, GUARD_REASONS } from "../contract/judge.js";
import { openCharter } from "../contract/open.js";
import { placesOf } from "../disk/places.js";
import { findProject, fromRoot, HISTORY_NAME, type Project } from "../disk/project.js";
import { LOCK_NAME } from "../lock/lock.js";
import { MANIFEST_NAMES } from "../manifest/manifest.js";
import { governorsAbove } from "../select/governance.js";
import type { Edit } from "./edit.js";
import type { Write } from "./event.js";
import { agentsOf, type Caller, lockedRootOf, NAME_PREFIX, projectAt } from "./identity.js";

export interface Ruling {
  readonly decision: Decision;
  readonly reason: string;
}

const OFFLINE = { offline: true };
const MOST_REASONS = 10;

/** False only if a plain pattern has a word that the path lacks. Compiling them all costs more than the rest of a call. */
function couldMatch(pattern: string, file: string): boolean {
  const words = /^[\w.*/-]+$/.test(pattern) ? pattern.toLowerCase().split(/[*/]/) : [];
  return words.every((word) => file.toLowerCase().includes(word));
}

/** The reason is the end of a sentence that starts with the path. A link of ours that `leadsToOwn` text stays as it is. */
function examine(charter: Charter, agents: readonly Agent[], file: string, leadsToOwn: boolean): Ruling | undefined {
  // Restricted files concern only agents, whose `allow` entries are held against all the patterns.
  const guards = charter.guards.flatMap((guard) => {
    if (guard.restricted) return agents.length > 0 ? guard : [];
    return { ...guard, patterns: guard.patterns.filter((pattern) => couldMatch(pattern, file)) };
  });
  const judge = createJudge({ ...charter, guards });
  if (!leadsToOwn && judge.guardOf(file)?.kind === "installed") {
    return { decision: "deny", reason: `${GUARD_REASONS.installed}. \`contexts why\` lists its layers` };
  }
  for (const agent of agents) {
    const { allowed, reason, owners, guard } = judge(agent, file);
    const whom = (guard ? "" : quoteAll(owners)) || "a person";
    if (!allowed) {
      return {
        decision: "deny",
        reason: `${reason}, so \`${agent.id}\` may not write it. Ask ${whom} for the change`,
      };
    }
  }
  const restriction = judge.guardOf(file);
  if (restriction?.restricted) {
    return {
      decision: "ask",
      reason: `${GUARD_REASONS[restriction.kind]}, so a change needs the approval of a person`,
    };
  }
  const locked = governorsAbove(charter.zones, file).filter((zone) => zone.locked);
  if (locked.length === 0) return undefined;
  const whom = quoteAll(new Set(locked.flatMap(({ owners }) => owners))) || "a person";
  const nodes = quoteAll(new Set(locked.map(({ node }) => node)));
  return {
    decision: "ask",
    reason: `is locked by the decision in ${nodes}, so a change needs the approval of ${whom}`,
  };
}

async function examineBlock(
  project: Project,
  charter: Charter,
  file: string,
  edit: Edit | undefined,
): Promise<Ruling | undefined> {
  if (!edit || !charter.sharedFiles.includes(file)) return undefined;
  if (!(await import("./block-edit.js")).editsBlock(project, file, edit)) return undefined;
  return {
    decision: "deny",
    reason: `${BLOCK_REASON}. To change the block, change its source, then run \`contexts sync\``,
  };
}

/** With no agent set, a file of another project, such as a worktree inside this one, is judged by that project. */
function projectOf(place: string, here: Project): Project | undefined {
  const root = lockedRootOf(path.dirname(place));
  if (root !== undefined && root !== here.root) return findProject({ cwd: root });
  return place.startsWith(here.root + path.sep) ? here : undefined;
}

/** `undefined` if all the files may be written. It throws if it cannot tell. */
export async function ruleOn(writes: readonly Write[], cwd: string, caller: Caller): Promise<Ruling | undefined> {
  const here = projectAt(cwd);
  const isNamed = caller.agent !== undefined || caller.subagent?.startsWith(NAME_PREFIX);
  const charters = new Map<string, Promise<Charter>>();
  function charterOf(project: Project): Promise<Charter> {
    const charter = charters.get(project.root) ?? openCharter(project, OFFLINE);
    charters.set(project.root, charter);
    return charter;
  }
  // A subagent that may be the vendor's own is not kept from repairs. Any other file meets the same error below.
  const charter = await (isNamed ? charterOf(here) : caller.subagent && charterOf(here).catch(() => undefined));
  const agents = charter ? agentsOf(charter.agents, caller) : [];

  async function ruleOnWrite({ file, edit }: Write): Promise<Ruling[]> {
    const places = placesOf(here, file);
    const rulings: Ruling[] = [];
    for (const place of places) {
      const project = agents.length > 0 ? here : projectOf(place, here);
      if (!project) continue;
      const inside = fromRoot(project, place);
      // Asked before the charter is opened, so that a person can have a broken one repaired.
      if (agents.length === 0 && [LOCK_NAME, HISTORY_NAME, ...MANIFEST_NAMES].includes(inside)) continue;
      const rules = await charterOf(project);
      const leadsToOwn =
        edit?.kind !== "delete" && rules.sharedFiles.includes(fromRoot(project, places.at(-1) as string));
      const general = examine(rules, agents, inside, leadsToOwn);
      const ruling =
        general?.decision === "deny" ? general : ((await examineBlock(project, rules, inside, edit)) ?? general);
      const [named, real] = [places[0] as string, place].map((other) => `\`${fromRoot(here, other)}\``);
      const subject = named === real ? named : `${named} leads to ${real}, which`;
      if (ruling) rulings.push({ ...ruling, reason: `${subject} ${ruling.reason}.` });
      if (ruling?.decision === "deny") break;
    }
    return rulings;
  }

  const rulings = (await Promise.all(writes.map(ruleOnWrite))).flat();
  const decision = (rulings.find((ruling) => ruling.decision === "deny") ?? rulings[0])?.decision;
  const reasons = new Set(rulings.flatMap((ruling) => (ruling.decision === decision ? ruling.reason : [])));
  return decision && { decision, reason: [...reasons].slice(0, MOST_REASONS).join("\n") };
}
