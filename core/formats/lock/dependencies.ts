/** Who requires whom. A merge can leave a lock with names that lead nowhere, or in a circle, so nothing here trusts them. */
import { getOwn } from "../../base/records.js";
import type { LockedSource, SourceRequest } from "./lock.js";

/** A lock's sources, or those that are about to become one. */
export type SourceGraph = ReadonlyMap<string, Pick<LockedSource, "request" | "requires" | "requiredBy">>;

const requiredOf = (sources: SourceGraph, name: string): string[] => Object.keys(sources.get(name)?.requires ?? {});

export function isInherited(sources: SourceGraph, name: string): boolean {
  return sources.get(name)?.requiredBy !== undefined;
}

/** These sources and all that they require, each once, and before those that require it. */
export function stackOrder(
  sources: SourceGraph,
  names: Iterable<string>,
  enters: (name: string) => boolean = () => true,
): string[] {
  const seen = new Set<string>();
  const visit = (name: string): string[] => {
    if (seen.has(name)) return [];
    seen.add(name);
    return [...requiredOf(sources, name).filter(enters).flatMap(visit), name];
  };
  return [...names].flatMap(visit);
}

/** A source, and the inherited ones that its `tag`, `targets` and `remap` reach. */
export function withInherited(sources: SourceGraph, name: string): string[] {
  return stackOrder(sources, [name], (other) => isInherited(sources, other));
}

/** The sources of the project's manifest whose settings reach this one. */
export function listedAbove(sources: SourceGraph, name: string): string[] {
  if (!isInherited(sources, name)) return [name];
  return [...sources.keys()].filter(
    (other) => !isInherited(sources, other) && withInherited(sources, other).includes(name),
  );
}

/** The sources that require this one, each with what it asks. */
export function dependentsOf(sources: SourceGraph, name: string): { dependent: string; asked: SourceRequest }[] {
  return [...sources].flatMap(([dependent, { requires }]) => {
    const asked = getOwn(requires, name);
    return asked ? { dependent, asked } : [];
  });
}

/** From a source of the project's manifest down to this one. */
export function chainOf(sources: SourceGraph, name: string): string[] {
  const chain = [name];
  let dependent = sources.get(name)?.requiredBy?.[0];
  for (; dependent !== undefined && !chain.includes(dependent); dependent = sources.get(dependent)?.requiredBy?.[0]) {
    chain.unshift(dependent);
  }
  return chain;
}

export function describeChain(chain: readonly string[]): string {
  return ["this project", ...chain].join(" -> ");
}
