/** The sources, targets and items of a lock, as commands show them. */

import type { ListResult, SourceSummary } from "../../../schema/generated/output/list.js";
import type { ItemState, ItemSummary } from "../../../schema/generated/output.js";
import { chainOf, dependentsOf } from "../../formats/lock/dependencies.js";
import { isBuiltIn, nameOfItem, pathsOfItem } from "../../formats/lock/items.js";
import { type Lock, namesInUse } from "../../formats/lock/lock.js";
import { withoutCredentials } from "../../sources/specifier.js";

function requirementsOf(sources: Lock["sources"], name: string): SourceSummary["requiredBy"] {
  const requirements = dependentsOf(sources, name).map(({ dependent, asked }) => ({
    chain: chainOf(sources, dependent),
    wanted: asked.version ?? asked.ref,
  }));
  return requirements.length > 0 ? requirements : undefined;
}

/** `stateOf` tells how an item that is not held stands on disk. */
export function listItems(
  { items, settings, setup }: Lock,
  stateOf: (id: string) => ItemState = () => "ok",
): ItemSummary[] {
  return [...items].map(([id, item]) => ({
    ...nameOfItem(id),
    source: item.source,
    outputs: pathsOfItem(item),
    state: item.held ? "held" : stateOf(id),
    tools: item.held
      ? []
      : (isBuiltIn(item) ? setup?.request : settings)?.tools?.filter((tool) => !item.leftOut?.includes(tool)),
    runs: item.runs,
  }));
}

export function listLock(lock: Lock): ListResult {
  const { sources, targets } = lock;
  return {
    sources: [...sources].map(([name, { request, commit, resolved, requiredBy, tags = [] }]) => ({
      name,
      url: withoutCredentials(request.url),
      wanted: request.version ?? request.ref,
      resolved,
      commit,
      inherited: requiredBy && true,
      requiredBy: requirementsOf(sources, name),
      tags,
    })),
    entries: [...targets].map(([target, locked]) => ({
      target,
      tag: locked.tag,
      linkedAs: namesInUse(locked),
      layers: locked.layers,
    })),
    items: listItems(lock),
  };
}
