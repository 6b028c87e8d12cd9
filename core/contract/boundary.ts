/** An agent's part of the charter, written out for people and prompts. `judge` is what enforces it. */
import type { Gate, WriteBoundary } from "../../schema/generated/output/contract.js";
import { lookupBy } from "../base/lookup.js";
import { chainTo } from "../base/paths.js";
import { shellWord } from "../base/shell.js";
import { quoteAll } from "../base/words.js";
import { governorsIn } from "../select/governance.js";
import { type Agent, ANYONE, onlyReads, ownedBy } from "./agents.js";
import type { Charter, Zone } from "./charter.js";
import { guardPatterns, namingEntries, patternFor } from "./guards.js";
import { createJudge, mayWriteZone } from "./judge.js";

function patternsOf({ folder, glob, mayBeFile }: Zone): string[] {
  if (glob) return [glob.includes("/") ? glob : `/${glob}`];
  if (folder === ".") return ["**"];
  return [...(mayBeFile ? [patternFor(folder)] : []), `${patternFor(folder).replace(/^\//, "")}/**`];
}

const distinct = (zones: readonly Zone[]): string[] => [...new Set(zones.flatMap(patternsOf))];

const zonesWithin = lookupBy<Zone>(({ folder }) => chainTo(folder));
const zonesOfNodes = lookupBy<Zone>(({ node }) => [node]);
const foldersOf = (zones: readonly Zone[]): string[] => zones.map(({ folder }) => folder);

export function writableZones({ zones }: Charter, agent: Agent): Zone[] {
  return ownedBy(zones, [ANYONE, ...agent.owners]).filter((zone) => mayWriteZone(agent, zone));
}

/** Other owners' zones that lie inside the agent's own. */
export function enclavesOf(charter: Charter, agent: Agent): Zone[] {
  const mine = writableZones(charter, agent);
  const isShared = (zone: Zone): boolean =>
    governorsIn(mine, [zone.folder]).some(({ glob }) => glob !== undefined || zone.glob === undefined);
  return zonesWithin(charter.zones, foldersOf(mine)).filter((zone) => !mayWriteZone(agent, zone) && !isShared(zone));
}

export function allowedPatterns(charter: Charter, agent: Agent): string[] {
  return [...new Set([...distinct(writableZones(charter, agent)), ...agent.untilFirstMerge, ...agent.allow])];
}

function whyNothing(agent: Agent): string {
  const grant = `\`agents.${agent.id}.allow\` in the manifest`;
  return onlyReads(agent)
    ? `A ${agent.archetype} only reads. To let it write, list globs under ${grant}.`
    : `None of its nodes governs code. To change that, add \`paths:\` to one of them, name one in the manifest's \`local\` section, or list globs under ${grant}.`;
}

/** The agent's entries that open restricted files. One that names a file of ours opens nothing. */
function restrictedEntriesOf(charter: Charter, agent: Agent): string[] {
  const named = [agent.untilFirstMerge, agent.allow].flatMap((entries) => namingEntries(charter.guards, entries));
  if (named.length === 0) return [];
  const judge = createJudge(charter);
  return named.filter((entry) => {
    const guard = judge.guardOf(entry.replace(/^\/+/, ""));
    return !guard || guard.restricted;
  });
}

export function boundaryOf(charter: Charter, agent: Agent): WriteBoundary {
  const allow = allowedPatterns(charter, agent);
  const deny = [...distinct(enclavesOf(charter, agent)), ...agent.deny, ...guardPatterns(charter.guards)];
  const untilFirstMerge = agent.untilFirstMerge.length > 0 ? [...agent.untilFirstMerge] : undefined;
  const named = restrictedEntriesOf(charter, agent);
  const withApproval = named.length > 0 ? named : undefined;
  return { allow, deny, untilFirstMerge, withApproval, note: allow.length === 0 ? whyNothing(agent) : undefined };
}

export function gatesOf(charter: Charter, agent: Agent): Gate[] {
  // An `allow` glob can reach into any zone.
  const inReach =
    agent.allow.length + agent.untilFirstMerge.length > 0
      ? charter.zones
      : governorsIn(charter.zones, foldersOf(writableZones(charter, agent)).flatMap(chainTo));
  const locked = inReach.filter((zone) => zone.locked);
  const approvals = [...new Set(locked.map(({ node }) => node))].map((node): Gate => {
    const zones = zonesOfNodes(locked, [node]);
    const criterion = `A person approves any change to ${quoteAll(distinct(zones))}, which the decision in \`${node}\` locks`;
    return { criterion, verificationMethod: "approval", gateType: "blocking", paths: distinct(zones) };
  });
  const paths = restrictedEntriesOf(charter, agent);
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
