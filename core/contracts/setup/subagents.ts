/** The subagents of `setup`. Each holds a contract and the paths to read, and not the nodes' text. */
import { oneLine } from "../../base/one-line.js";
import type { Session } from "../../base/session.js";
import { shellWord } from "../../base/shell.js";
import type { Subagent } from "../../formats/items/item.js";
import { readManifest } from "../../install/disk/project.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { memoizeInStore } from "../../sources/store/store.js";
import { subagentName } from "../hooks/caller.js";
import { type Agent, normalizeHandle } from "../policy/agents.js";
import { policyCacheKey } from "../policy/cached-policy.js";
import type { ContractInputs } from "../policy/inputs.js";

export interface ContractSubagent extends Pick<Subagent, "name" | "description" | "body"> {
  readonly writesNothing: boolean;
}

/** The manifest's agents and the members that are not human. Any other owner is a person or a team that reviews. */
async function delegatesOf({ projectState, nodeSet, writePolicy }: ContractInputs): Promise<Agent[]> {
  const { manifest } = await readManifest(projectState.project);
  const members = [...nodeSet.nodes.values()].flatMap(({ member }) =>
    member?.type !== undefined && member.type !== "human" ? member.id : [],
  );
  const handles = new Set([...Object.keys(manifest?.agents ?? {}), ...members].map(normalizeHandle));
  return writePolicy.agents.filter(({ id }) => handles.has(normalizeHandle(id)));
}

/** CODEOWNERS and the instruction files change without the lock, so a copy of their contract would soon be wrong. */
function pointerTo(agentId: string): string {
  return `Before you start, get your contract and follow it: run \`contexts contract ${shellWord(agentId)}\`, or ask the \`contexts\` MCP server for it.`;
}

export async function deriveSubagents(state: ProjectState, session: Session): Promise<ContractSubagent[]> {
  const { contractInputsOf } = await import("../policy/inputs.js");
  const { deriveContract } = await import("../derive/contract.js");
  const { contractMarkdown } = await import("../derive/markdown.js");
  const inputs = await contractInputsOf(state, session);
  const derived = await Promise.all((await delegatesOf(inputs)).map((agent) => deriveContract(inputs, agent, session)));
  return derived.map(({ contract }) => {
    const { agentId, objective, writeBoundary } = contract;
    const start = `Before you start, open each path under "Read", or run \`contexts contract ${shellWord(agentId)}\`, which prints them all.`;
    return {
      name: subagentName(agentId),
      description: oneLine(`Works under the contract of ${agentId}. ${objective}`),
      body: inputs.nodeSet.codeowners ? pointerTo(agentId) : `${contractMarkdown(contract)}\n\n${start}`,
      writesNothing: writeBoundary.allow.length === 0,
    };
  });
}

/** Those of the lock on disk. */
export function subagentsOf(state: ProjectState, session: Session): Promise<ContractSubagent[]> {
  return memoizeInStore("subagents", policyCacheKey(state.project), () => deriveSubagents(state, session));
}
