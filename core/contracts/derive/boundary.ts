/** An agent's part of the charter, written out for people and prompts. `judge` is what enforces it. */
import type { Gate, WriteBoundary } from "../../../schema/generated/output/contract.js";
import { lookupBy } from "../../base/lookup.js";
import { chainTo } from "../../base/paths.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll } from "../../base/words.js";
import { governorsIn } from "../context/governance.js";
import { type Agent, ANYONE, isReadOnlyAgent, ownedBy } from "../policy/agents.js";
import { createWriteChecker, mayWriteZone } from "../policy/check-write.js";
import { explicitAllowEntries, guardPatterns, literalPattern } from "../policy/guards.js";
import type { WritePolicy, Zone } from "../policy/write-policy.js";

function patternsOf({ folder, glob, mayBeFile }: Zone): string[] {
  if (glob) return [glob.includes("/") ? glob : `/${glob}`];
  if (folder === ".") return ["**"];
  return [...(mayBeFile ? [literalPattern(folder)] : []), `${literalPattern(folder).replace(/^\//, "")}/**`];
}

const distinct = (zones: readonly Zone[]): string[] => [...new Set(zones.flatMap(patternsOf))];

const zonesWithin = lookupBy<Zone>(({ folder }) => chainTo(folder));
const zonesOfNodes = lookupBy<Zone>(({ node }) => [node]);
const foldersOf = (zones: readonly Zone[]): string[] => zones.map(({ folder }) => folder);

export function writableZones({ zones }: WritePolicy, agent: Agent): Zone[] {
  return ownedBy(zones, [ANYONE, ...agent.owners]).filter((zone) => mayWriteZone(agent, zone));
}

/** Other owners' zones that lie inside the agent's own. */
export function nestedZonesOf(writePolicy: WritePolicy, agent: Agent): Zone[] {
  const mine = writableZones(writePolicy, agent);
  const isShared = (zone: Zone): boolean =>
    governorsIn(mine, [zone.folder]).some(({ glob }) => glob !== undefined || zone.glob === undefined);
  return zonesWithin(writePolicy.zones, foldersOf(mine)).filter(
    (zone) => !mayWriteZone(agent, zone) && !isShared(zone),
  );
}

export function allowedPatterns(writePolicy: WritePolicy, agent: Agent): string[] {
  return [...new Set([...distinct(writableZones(writePolicy, agent)), ...agent.untilFirstMerge, ...agent.allow])];
}

function emptyBoundaryReason(agent: Agent): string {
  const grant = `\`agents.${agent.id}.allow\` in the manifest`;
  return isReadOnlyAgent(agent)
    ? `A ${agent.archetype} only reads. To let it write, list globs under ${grant}.`
    : `None of its nodes governs code. To change that, add \`paths:\` to one of them, name one in the manifest's \`local\` section, or list globs under ${grant}.`;
}

/** The agent's entries that open restricted files. One that names a file of ours opens nothing. */
function restrictedEntriesOf(writePolicy: WritePolicy, agent: Agent): string[] {
  const named = [agent.untilFirstMerge, agent.allow].flatMap((entries) =>
    explicitAllowEntries(writePolicy.guards, entries),
  );
  if (named.length === 0) return [];
  const checkWrite = createWriteChecker(writePolicy);
  return named.filter((entry) => {
    const guard = checkWrite.guardOf(entry.replace(/^\/+/, ""));
    return !guard || guard.restricted;
  });
}

export function boundaryOf(writePolicy: WritePolicy, agent: Agent): WriteBoundary {
  const allow = allowedPatterns(writePolicy, agent);
  const deny = [...distinct(nestedZonesOf(writePolicy, agent)), ...agent.deny, ...guardPatterns(writePolicy.guards)];
  const untilFirstMerge = agent.untilFirstMerge.length > 0 ? [...agent.untilFirstMerge] : undefined;
  const named = restrictedEntriesOf(writePolicy, agent);
  const withApproval = named.length > 0 ? named : undefined;
  return {
    allow,
    deny,
    untilFirstMerge,
    withApproval,
    note: allow.length === 0 ? emptyBoundaryReason(agent) : undefined,
  };
}

export function gatesOf(writePolicy: WritePolicy, agent: Agent): Gate[] {
  // An `allow` glob can reach into any zone.
  const inReach =
    agent.allow.length + agent.untilFirstMerge.length > 0
      ? writePolicy.zones
      : governorsIn(writePolicy.zones, foldersOf(writableZones(writePolicy, agent)).flatMap(chainTo));
  const locked = inReach.filter((zone) => zone.locked);
  const approvals = [...new Set(locked.map(({ node }) => node))].map((node): Gate => {
    const zones = zonesOfNodes(locked, [node]);
    const criterion = `A person approves any change to ${quoteAll(distinct(zones))}, which the decision in \`${node}\` locks`;
    return { criterion, verificationMethod: "approval", gateType: "blocking", paths: distinct(zones) };
  });
  const paths = restrictedEntriesOf(writePolicy, agent);
  if (paths.length > 0) {
    const criterion = `A person approves any change to ${quoteAll(paths)}`;
    approvals.push({ criterion, verificationMethod: "approval", gateType: "blocking", paths });
  }
  return [
    {
      criterion: "Every change is inside the write boundary",
      verificationMethod: "trace",
      gateType: "blocking",
      command: `contexts check --agent ${shellWord(agent.id)}`,
    },
    ...agent.checks.map(
      (command): Gate => ({
        criterion: "The check passes",
        verificationMethod: "unit_test",
        gateType: "blocking",
        command,
      }),
    ),
    ...approvals,
  ];
}
