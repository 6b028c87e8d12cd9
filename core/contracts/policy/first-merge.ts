/** The exceptions that let the first task of a scope write outside it, as a scaffold must to wire itself up. */
import { type Agent, actsFor } from "./agents.js";
import { mergedTaskCount, parseTaskHistory } from "./task-history.js";

type Zones = readonly { readonly owners: readonly string[] }[];

function sharesScope(agent: Agent, other: Agent, zones: Zones): boolean {
  if (agent.scope !== undefined) return agent.scope.toLowerCase() === other.scope?.toLowerCase();
  return agent === other || zones.some(({ owners }) => actsFor(agent, owners) && actsFor(other, owners));
}

/** The agents, less the exceptions that have ended. Where none has one, a damaged history stops nothing. */
export function withActiveExceptions(
  agents: readonly Agent[],
  zones: Zones,
  historyText: string | undefined,
): readonly Agent[] {
  if (agents.every(({ untilFirstMerge }) => untilFirstMerge.length === 0)) return agents;
  const history = parseTaskHistory(historyText);
  const merged = agents.filter(({ id }) => mergedTaskCount(history, id) > 0);
  return agents.map((agent) =>
    merged.some((other) => sharesScope(agent, other, zones)) ? { ...agent, untilFirstMerge: [] } : agent,
  );
}
