import { NO_AGENTS_HINT } from "../../core/contracts/policy/agents.js";
import type { AgentSummary } from "../../schema/generated/output/contract.js";
import { table } from "./table.js";

export function agentTable(agents: readonly AgentSummary[]): string[] {
  if (agents.length === 0) return [`No agents: ${NO_AGENTS_HINT}`];
  const shown = (writes: readonly string[]): string =>
    writes.slice(0, 4).join(" ") + (writes.length > 4 ? ` and ${writes.length - 4} more` : "");
  const rows = agents.map(({ id, archetype, nodes, writes }) => [
    id,
    archetype,
    `${nodes}`,
    shown(writes) || "nothing",
  ]);
  return table([["AGENT", "ARCHETYPE", "NODES", "WRITES"], ...rows]);
}
