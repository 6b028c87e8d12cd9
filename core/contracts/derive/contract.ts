/** One agent's contract. It depends on the manifest, the lock and the task history alone, and its hash pins all that it says. */
import type { Excerpt } from "../../../schema/generated/output/context.js";
import type { Contract } from "../../../schema/generated/output/contract.js";
import { sha256 } from "../../base/hash.js";
import { memoizeOn } from "../../base/memoize.js";
import { depthOf } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import { governingAt, mappedAt } from "../context/at-paths.js";
import { hasRules, scopeOf } from "../context/governance.js";
import { isRuleNode, type NodeSet, teamNodeSetOf } from "../context/node-set.js";
import {
  DEFAULT_TOKEN_BUDGET,
  type NodeCandidate,
  type NodeRequest,
  selectNodes,
  selectSkills,
} from "../context/selection.js";
import { type Agent, actsFor, isReadOnlyAgent, namedAgents, ownedBy } from "../policy/agents.js";
import type { ContractInputs } from "../policy/inputs.js";
import type { WritePolicy } from "../policy/write-policy.js";
import { allowedPatterns, boundaryOf, gatesOf, nestedZonesOf, writableZones } from "./boundary.js";

export interface DerivedContract {
  readonly contract: Contract;
  /** The text of `contract.read`. */
  readonly excerpts: readonly Excerpt[];
}

const MAX_FILES = 20;
const REPORT_HEADINGS: readonly string[] = ["summary", "changes", "evidence", "tests", "unresolved", "confidence"];

const governingIn = memoizeOn(({ governors }: NodeSet) => new Set(governors.map(({ node }) => node)));

/** The nodes that name the agent and govern code are never left out. What it merely inherits must fit the budget. */
function nodeRequestFor(nodeSet: NodeSet, agent: Agent, folders: readonly string[]): NodeRequest {
  const governing = governingIn(nodeSet);
  const owned = ownedBy(nodeSet.nodes, agent.owners)
    .filter((node) => !isRuleNode(node))
    .filter((node) => !node.personal || agent.owners.includes(node.path.split("/")[1]?.toLowerCase() ?? ""))
    .sort(
      (a, b) =>
        Number(governing.has(b.id)) - Number(governing.has(a.id)) ||
        Number(a.kind === "leaf") - Number(b.kind === "leaf") ||
        depthOf(a.path) - depthOf(b.path),
    )
    .map((node): NodeCandidate => ({ node, reason: "owned" }));
  const required = owned.filter(({ node }) => governing.has(node.id) && actsFor(agent, node.ownOwners));
  const around = governingAt(nodeSet, folders).filter(({ node }) => !actsFor(agent, node.owners) && !isRuleNode(node));
  return { required, preferred: [...around, ...owned] };
}

function objectiveOf(writePolicy: WritePolicy, agent: Agent): string {
  const patterns = allowedPatterns(writePolicy, agent);
  if (agent.objective) return agent.objective;
  if (isReadOnlyAgent(agent) || patterns.length === 0) {
    return `Judge and answer for ${quoteAll(agent.owners)} from the context below, and change no file.`;
  }
  const where = hasRules(writePolicy.zones) ? "outside the code of other owners" : `within ${quoteAll(patterns)}`;
  return `Do the task for ${quoteAll(agent.owners)} ${where}, as the context below directs.`;
}

function assumptionsOf(writePolicy: WritePolicy, agent: Agent, hasMore: boolean): string[] {
  const nestedZones = nestedZonesOf(writePolicy, agent).map(
    (zone) => `That \`${scopeOf(zone)}\` follows your rules: ask ${quoteAll(zone.owners) || "a person"}`,
  );
  return [
    ...new Set(nestedZones),
    ...(agent.joins ?? []).flatMap(({ id, deny }) =>
      deny.length > 0 ? `That ${quoteAll(deny)}, closed to \`${id}\`, is closed where another of you may write` : [],
    ),
    ...agent.requires.map((other) => `That the work of \`${other}\` is done: look before you build on it`),
    ...(hasMore ? ["What a node says that you have not opened"] : []),
    "That a gate passes before it has been run",
  ];
}

function toReadEntry({ file, reason, title, tokens, text }: Excerpt): Contract["read"][number] {
  return { path: file, reason, title, tokens, sha256: sha256(text) };
}

export async function deriveContract(inputs: ContractInputs, agent: Agent, session: Session): Promise<DerivedContract> {
  const { projectState, nodeSet: installed, writePolicy } = inputs;
  const nodeSet = agent.tag === undefined ? installed : await teamNodeSetOf(projectState, session, agent.tag);
  const budget = Math.max(...namedAgents(agent).map((one) => one.budget ?? DEFAULT_TOKEN_BUDGET));
  const zones = isReadOnlyAgent(agent) ? ownedBy(writePolicy.zones, agent.owners) : writableZones(writePolicy, agent);
  const folders = [".", ...zones.map(({ folder }) => folder)];
  const request = { ...nodeRequestFor(nodeSet, agent, folders), budget };
  const own = nodeSet.codeowners
    ? await (await import("./own-texts.js")).ownTextsOf(projectState.project, installed, writePolicy.zones, zones)
    : { read: [], mayDiscover: [] };
  const texts = [...(await mappedAt(nodeSet, folders)), ...own.read];
  const { excerpts, omitted } = await selectNodes(nodeSet, texts, request);

  const fields = {
    agentId: agent.id,
    archetype: agent.archetype,
    objective: objectiveOf(writePolicy, agent),
    owners: [...agent.owners],
    tag: agent.tag,
    requires: [...agent.requires],
    read: excerpts.map(toReadEntry),
    mayDiscover: [...omitted.map(({ file }) => file), ...own.mayDiscover],
    skills: await selectSkills(nodeSet, request, session),
    mustNotAssume: assumptionsOf(writePolicy, agent, omitted.length > 0),
    writeBoundary: boundaryOf(writePolicy, agent),
    gates: gatesOf(writePolicy, agent),
    limits: { tokens: budget, maxFiles: MAX_FILES },
    return: [...REPORT_HEADINGS],
  };
  return { contract: { ...fields, hash: sha256(JSON.stringify(fields)) }, excerpts };
}
