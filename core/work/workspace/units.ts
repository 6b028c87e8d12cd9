/** A unit is a part of the work with a contract of its own: a repository, an owned scope, or one agent's boundary. */
import { chainTo, nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { freeName, slugOf } from "../../base/words.js";
import { owningGovernors } from "../../contracts/context/governance.js";
import type { ContextNode } from "../../contracts/context/node-set.js";
import { type Agent, isReadOnlyAgent, normalizeHandle } from "../../contracts/policy/agents.js";
import type { ContractInputs } from "../../contracts/policy/inputs.js";
import type { Zone } from "../../contracts/policy/write-policy.js";
import { coversAnchor } from "../../formats/codeowners/pattern.js";
import { readAgent } from "../../formats/manifest/agents.js";
import type { ListedRepository } from "../../formats/manifest/repositories.js";
import { distinctPhrases } from "./match-phrases.js";

export interface Unit {
  readonly id: string;
  /** Plans count repositories and scopes. An agent's id is `@name`. */
  readonly kind: "repository" | "scope" | "agent";
  readonly repository: string;
  /** Whose boundary and checks hold. */
  readonly agent: Agent;
  /** Words beside its id by which a spec names it. */
  readonly hints: readonly string[];
  /** For the scope of all that no other has: words that, like its id, count only if a spec names nothing else. */
  readonly lastResort?: readonly string[];
  /** The units whose work comes first. */
  readonly dependsOn: readonly string[];
}

export const agentUnitId = (agent: string): string => `@${normalizeHandle(agent)}`;

export function repositoryUnit({ id, hints, dependsOn, test }: ListedRepository): Unit {
  const checks = test === undefined ? [] : [test];
  const agent: Agent = { ...readAgent({ allow: "**" }), id, owners: [], archetype: "implementer", checks };
  return { id, kind: "repository", repository: id, agent, hints, dependsOn };
}

export function agentUnits({ writePolicy }: ContractInputs, repository: string): Unit[] {
  return writePolicy.agents.map((agent) => {
    const dependsOn = agent.requires.map(agentUnitId);
    return { id: agentUnitId(agent.id), kind: "agent", repository, agent, hints: [], dependsOn };
  });
}

interface Scope {
  readonly agent: Agent;
  /** All who may write there. */
  readonly writers: readonly Agent[];
  readonly hints: string[];
  readonly lastResort?: readonly string[];
}

function nameOfNode({ kind, path }: ContextNode): string {
  const name = kind === "node" ? nameOf(parentOf(path)) : nameOf(path).replace(/\.md$/i, "");
  return name === "." ? "root" : name;
}

/** The path of a rule's node is a line number, which names nothing in a spec. */
function namedByPattern(node: ContextNode, { rule }: Zone): ContextNode {
  const path = rule?.pattern.filter((name) => /[^*]/.test(name)).join("/");
  return path === undefined ? node : { ...node, path: path || ".", title: path || "root" };
}

/** A name that is taken gets its parent's before it, which tells more than a number. */
function scopeIdOf(node: ContextNode, taken: ReadonlyMap<string, unknown>): string {
  const own = slugOf(nameOfNode(node)) || "scope";
  const parent = nameOf(parentOf(node.kind === "node" ? parentOf(node.path) : node.path));
  return freeName(taken.has(own) ? slugOf(`${parent} ${own}`) : own, (other) => taken.has(other));
}

/** Of several that share a scope, one that makes changes, and that the manifest has set up with checks. */
function leadOf(writers: readonly Agent[]): Agent | undefined {
  const rank = ({ archetype, checks }: Agent): number =>
    (archetype === "implementer" ? 0 : 2) + (checks.length > 0 ? 0 : 1);
  return writers.toSorted((a, b) => rank(a) - rank(b))[0];
}

/** By id. A node that names no owner of its own, and lies within a scope of its owner, only gives that more hints. */
function ownedScopes({ writePolicy, nodeSet }: ContractInputs, writers: readonly Agent[]): Map<string, Scope> {
  const zonesOfNode = new Map<string, Zone[]>();
  for (const zone of owningGovernors(writePolicy.zones)) append(zonesOfNode, zone.node, zone);
  const actingFor = new Map<string, Agent[]>();
  for (const agent of writers) for (const owner of agent.owners) append(actingFor, owner, agent);

  const scopes = new Map<string, Scope>();
  const scopesAt = new Map<string, Scope[]>();
  for (const [id, zones] of zonesOfNode) {
    const node = namedByPattern(nodeSet.nodes.get(id) as ContextNode, zones[0] as Zone);
    const owning = (zones[0]?.owners ?? []).flatMap((owner) => actingFor.get(normalizeHandle(owner)) ?? []);
    const agent = leadOf(owning);
    if (!agent) continue;
    const folders = zones.flatMap(({ folder, glob, rule }) =>
      glob || (rule && !coversAnchor(rule.pattern)) ? [] : folder,
    );
    const names = [nameOfNode(node), node.title, ...folders.filter((folder) => folder !== ".")];
    const given = [...(node.hints ?? [])];
    const [outer, ...others] = zones.map(({ folder }) =>
      chainTo(folder)
        .flatMap((above) => scopesAt.get(above) ?? [])
        .findLast((scope) => scope.agent === agent && !scope.lastResort),
    );
    if (outer && node.ownOwners.length === 0 && others.every((other) => other === outer)) {
      outer.hints.push(...names, ...given);
      continue;
    }
    const words = folders.includes(".") ? { hints: given, lastResort: names } : { hints: [...names, ...given] };
    const scope = { agent, writers: owning, ...words };
    scopes.set(scopeIdOf(node, scopes), scope);
    for (const folder of folders) append(scopesAt, folder, scope);
  }
  return scopes;
}

/** One for each node that governs code and has an owner who writes; then the agents that only `allow` lets write. */
export function scopeUnits(inputs: ContractInputs, repository: string): Unit[] {
  const writers = inputs.writePolicy.agents.filter((agent) => !isReadOnlyAgent(agent));
  const scopes = ownedScopes(inputs, writers);
  const placed = new Set([...scopes.values()].flatMap((scope) => scope.writers));
  for (const agent of writers.filter((one) => !placed.has(one) && one.allow.length > 0)) {
    const id = freeName(normalizeHandle(agent.id), (other) => scopes.has(other));
    scopes.set(id, { agent, writers: [agent], hints: [] });
  }

  const scopesOfAgent = new Map<string, string[]>();
  for (const [id, scope] of scopes) {
    for (const agent of scope.writers) append(scopesOfAgent, normalizeHandle(agent.id), id);
  }
  return [...scopes].map(([id, { agent, hints, lastResort }]) => {
    const required = agent.requires.flatMap((other) => scopesOfAgent.get(normalizeHandle(other)) ?? []);
    const dependsOn = [...new Set(required)].filter((other) => other !== id);
    return { id, kind: "scope", repository, agent, hints: distinctPhrases(hints), lastResort, dependsOn };
  });
}
