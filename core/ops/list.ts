import type { ListEntry, ListResult, SourceSummary } from "../../schema/generated/output/list.js";
import type { Session } from "../base/session.js";
import { findProject } from "../disk/project.js";
import { survey } from "../disk/survey.js";
import { askersOf, chainOf } from "../lock/lineage.js";
import { type Lock, namesInUse } from "../lock/lock.js";
import { withoutCredentials } from "../source/specifier.js";

function requirementsOf(sources: Lock["sources"], name: string): SourceSummary["requiredBy"] {
  const requirements = askersOf(sources, name).map(({ asker, asked }) => ({
    chain: chainOf(sources, asker),
    wanted: asked.version ?? asked.ref,
  }));
  return requirements.length > 0 ? requirements : undefined;
}

export function listLock({ sources, targets }: Lock): ListResult {
  return {
    sources: [...sources].map(
      ([name, { request, commit, resolved, requiredBy, tags = [] }]): SourceSummary => ({
        name,
        url: withoutCredentials(request.url),
        wanted: request.version ?? request.ref,
        resolved,
        commit,
        inherited: requiredBy && true,
        requiredBy: requirementsOf(sources, name),
        tags,
      }),
    ),
    entries: [...targets].map(
      ([target, locked]): ListEntry => ({
        target,
        tag: locked.tag,
        linkedAs: namesInUse(locked),
        layers: locked.layers,
      }),
    ),
  };
}

/** What the lock says is installed. */
export async function list(session: Session = {}): Promise<ListResult> {
  return listLock(survey(findProject(session)).lock);
}
