/** Whether an agent may write a path. `check`, the hooks, `why` and the MCP server all ask here. */

import ignore, { type Ignore } from "ignore";
import { memoizeOn } from "../../base/memoize.js";
import { leadsOut } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { governorsAbove, governorsOf } from "../context/governance.js";
import { type Agent, ANYONE, actsFor, isReadOnlyAgent } from "./agents.js";
import { explicitAllowEntries, GUARD_REASONS, type Guard, isGuardedFolder } from "./guard-matching.js";
import { createAliasFinder } from "./symlinks.js";
import type { WritePolicy, Zone } from "./write-policy.js";

/** Why a person must approve a change. */
export interface RequiredApproval {
  /** The end of a sentence that starts with the path. */
  readonly reason: string;
  readonly owners: readonly string[];
  /** The node that locks the path, if that is why. */
  readonly node?: string;
}

export interface WriteVerdict {
  readonly allowed: boolean;
  /** The end of a sentence that starts with the path. */
  readonly reason: string;
  /** Whom to ask. */
  readonly owners: readonly string[];
  /** Set if a guard denies the write, which the owners cannot override. */
  readonly guard?: Guard["kind"];
  readonly approvals: readonly RequiredApproval[];
}

export interface WriteChecker {
  /** `path` is normalised and from the project's root; it starts with `..` if it is outside. */
  (agent: Agent, path: string): WriteVerdict;
  guardOf(path: string): Guard | undefined;
}

export const REGION_REASONS = {
  block: "holds a block that is installed by `contexts`, and only the text outside that block may change",
  member: "holds an entry that is installed by `contexts`, and only the other entries may change",
};

export function mayWriteZone(agent: Agent, { owners }: Zone): boolean {
  return !isReadOnlyAgent(agent) && (owners.includes(ANYONE) || actsFor(agent, owners));
}

function zoneReason(agent: Agent, zones: readonly Zone[], mine?: Zone): string {
  if (mine) {
    const owner = mine.owners.find((one) => actsFor(agent, [one]));
    return `is governed by \`${mine.node}\`, which ${owner ? `\`${owner}\` owns` : "is open to anyone"}`;
  }
  if (isReadOnlyAgent(agent)) return `is closed to a ${agent.archetype}, which only reads`;
  if (zones.length === 0) return "is governed by no node";
  const owners = zones.flatMap((zone) => zone.owners);
  return `is governed by ${quoteAll(new Set(zones.map(({ node }) => node)))}, owned by ${quoteAll(new Set(owners)) || "nobody"}`;
}

function approvalsForLockedZones(zones: readonly Zone[], path: string): RequiredApproval[] {
  return governorsAbove(zones, path).flatMap(({ locked, node, owners }) =>
    locked ? { reason: `is locked by \`${node}\``, owners, node } : [],
  );
}

export function createWriteChecker({ zones, guards, links = [] }: WritePolicy): WriteChecker {
  const matchers = new Map<readonly string[], Ignore>();
  // Patterns that deny a path ignore letter case, as most users' disks do. Patterns that allow one do not.
  function matches(patterns: readonly string[], path: string, ignorecase: boolean): boolean {
    if (patterns.length === 0 || path === ".") return false;
    const matcher = getOrAdd(matchers, patterns, () => ignore({ ignorecase, allowRelativePaths: true }).add(patterns));
    return matcher.ignores(path);
  }
  const files = guards.map((guard) => new Set(guard.files.map((file) => file.toLowerCase())));

  function guardMatching(path: string): Guard | undefined {
    if (leadsOut(path)) return undefined;
    return guards.find(
      (guard, index) =>
        files[index]?.has(path.toLowerCase()) ||
        matches(guard.patterns, path, !guard.exactCase) ||
        (guard.restricted && isGuardedFolder(guard, path)),
    );
  }
  const aliasesOf = createAliasFinder(links);

  /** The guard of a path, and the name by which it knows the path. */
  function findGuard(path: string): { guard?: Guard; name: string } {
    const direct = guardMatching(path);
    if (direct) return { guard: direct, name: path };
    for (const name of aliasesOf(path)) {
      const guard = guards.find((one) => one.restricted && matches(one.patterns, name, !one.exactCase));
      if (guard) return { guard, name };
    }
    return { name: path };
  }
  const explicitEntries = memoizeOn((entries: readonly string[]) => explicitAllowEntries(guards, entries));

  function checkWrite(agent: Agent, path: string): WriteVerdict {
    if (leadsOut(path)) return { allowed: false, owners: [], approvals: [], reason: "is outside the project" };
    const deciding = governorsOf(zones, path);
    const owners = [...new Set(deciding.flatMap((zone) => zone.owners))].filter((owner) => owner !== ANYONE);
    const { guard, name } = findGuard(path);
    const through = name === path ? "" : `is linked as \`${name}\`, which `;
    const deny = (reason: string): WriteVerdict => ({ allowed: false, owners, approvals: [], reason });
    if (guard && !guard.restricted) return { ...deny(GUARD_REASONS[guard.kind]), guard: guard.kind };
    const opens = (entries: readonly string[]): boolean =>
      matches(guard ? explicitEntries(entries) : entries, name, false);
    function allow(reason: string): WriteVerdict {
      const forGuard = guard ? [{ reason: through + GUARD_REASONS[guard.kind], owners: [] }] : [];
      return { allowed: true, reason, owners, approvals: [...approvalsForLockedZones(zones, path), ...forGuard] };
    }
    if (opens(agent.untilFirstMerge)) return allow(`is open to \`${agent.id}\` until the first merge of its scope`);
    if (matches(agent.deny, path, true)) return deny(`is in the \`deny\` list of \`${agent.id}\``);

    const mine = !guard && deciding.find((zone) => mayWriteZone(agent, zone));
    if (mine) return allow(zoneReason(agent, deciding, mine));
    if (opens(agent.allow)) return allow(`is in the \`allow\` list of \`${agent.id}\``);
    if (guard) {
      const reason = `${through}${GUARD_REASONS[guard.kind]}, and only an \`allow\` entry that names it opens it`;
      return { ...deny(reason), guard: guard.kind };
    }
    return deny(zoneReason(agent, deciding));
  }
  return Object.assign(checkWrite, { guardOf: (path: string) => findGuard(path).guard });
}
