/**
 * Finds one commit for each repository that sources require. Loaded only when one does.
 *
 * What is asked of a repository depends on the commits of those that ask, so we walk, choose and walk again until
 * nothing moves. If that ends in a conflict, we try older versions of the sources that led to it, fewest steps first.
 */
import { ContextsError } from "../../base/error.js";
import { LIMITS } from "../../base/limits.js";
import { sortedEntries } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import type { Pin } from "../../sources/open.js";
import { type Constraints, choosePin, constraintsOf, isUnlocked } from "./constraints.js";
import { type Graph, type Pins, pathTo, type Vertex, walkGraph, withChain } from "./graph.js";
import { inherit } from "./inherit.js";
import type { ManifestDraft } from "./manifest-draft.js";
import type { Sources } from "./target-specs.js";

/** By repository, the git tags that an attempt leaves out. */
type PassedOver = ReadonlyMap<string, readonly string[]>;

interface Failure {
  readonly fault: ContextsError;
  /** Those of which an older version might do. */
  readonly suspects: Vertex[];
}

type Attempt = { readonly graph: Graph } | Failure;

const keyOf = (entries: Pins | PassedOver): string => JSON.stringify(sortedEntries<unknown>(entries));

/** A version that a range chose in this run. One that the lock holds is not ours to move. */
function mayStepBack(
  draft: ManifestDraft,
  { repository, source }: Vertex,
  constraints: Constraints | undefined,
): boolean {
  if (!constraints?.some(({ version }) => version) || constraints.some(({ ref }) => ref)) return false;
  const locked = draft.locks.sides.flatMap(({ sources }) => [...sources.values()]);
  return isUnlocked(draft, repository) || !locked.some(({ commit }) => commit === source?.pin.commit);
}

async function attempt(draft: ManifestDraft, listed: Sources, passedOver: PassedOver): Promise<Attempt> {
  const seen = new Set<string>();
  for (let pins: Pins = new Map(); ; ) {
    const graph = await walkGraph(draft, listed, pins);
    const constraints = constraintsOf(graph);
    const shared = [...constraints].filter(
      ([repository, all]) => passedOver.has(repository) || all.some(({ by }) => by),
    );
    const choices = await Promise.allSettled(
      shared.map(([repository, all]) => choosePin(draft, all, passedOver.get(repository) ?? [])),
    );
    const next = new Map<string, Pin>();
    const failures: Failure[] = graph.faults.map((fault) => ({ fault, suspects: [] }));
    for (const [index, [repository, all]] of shared.entries()) {
      const choice = choices[index] as PromiseSettledResult<Pin>;
      if (choice.status === "fulfilled") next.set(repository, choice.value);
      else if (choice.reason instanceof ContextsError && choice.reason.code === "source-conflict") {
        const dependents = all.flatMap(({ by, ref, version }) => (by && (ref ?? version) ? pathTo(by).reverse() : []));
        const suspects = dependents.filter((vertex) => mayStepBack(draft, vertex, constraints.get(vertex.repository)));
        failures.push({ fault: choice.reason, suspects });
      } else failures.push({ fault: withChain(choice.reason, all[0].of), suspects: [] });
    }
    if (keyOf(next) === keyOf(pins)) return failures[0] ?? { graph };
    if (seen.has(keyOf(next))) {
      const moving = shared.filter(([repository]) => next.get(repository)?.commit !== pins.get(repository)?.commit);
      const message = `each choice of a commit for ${quoteAll(moving.map(([, [{ of }]]) => of.name))} asks for another`;
      const hint = "list one of them in the manifest with a `ref`";
      return failures[0] ?? { fault: new ContextsError("source-conflict", message, { hint }), suspects: [] };
    }
    seen.add(keyOf(next));
    pins = next;
  }
}

/** `listed` are the manifest's sources as each would be pinned alone. The result is in stacking order. */
export async function solve(draft: ManifestDraft, listed: Sources): Promise<Sources> {
  const queue = new Map<string, PassedOver>([["", new Map()]]);
  let newest: ContextsError | undefined;
  for (const passedOver of queue.values()) {
    const result = await attempt(draft, listed, passedOver);
    if ("graph" in result) return inherit(result.graph, draft.locks.sides);
    newest ??= result.fault;
    for (const { repository, source } of result.suspects) {
      const older = new Map(passedOver).set(repository, [
        ...(passedOver.get(repository) ?? []),
        source?.pin.resolved ?? "",
      ]);
      if (queue.size < LIMITS.attempts) queue.set(keyOf(older), older);
    }
  }
  throw newest;
}
