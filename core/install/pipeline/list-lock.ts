/** The sources and targets of a lock, as commands show them. */
import type { ListResult, SourceSummary } from "../../../schema/generated/output/list.js";
import { chainOf, dependentsOf } from "../../formats/lock/dependencies.js";
import { type Lock, namesInUse } from "../../formats/lock/lock.js";
import { withoutCredentials } from "../../sources/specifier.js";

function requirementsOf(sources: Lock["sources"], name: string): SourceSummary["requiredBy"] {
  const requirements = dependentsOf(sources, name).map(({ dependent, asked }) => ({
    chain: chainOf(sources, dependent),
    wanted: asked.version ?? asked.ref,
  }));
  return requirements.length > 0 ? requirements : undefined;
}

export function listLock({ sources, targets }: Lock): ListResult {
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
  };
}
