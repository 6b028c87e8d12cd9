/** A node whose owners, paths or lock flag cannot be read would be installed without them, so its source is refused. */

import { type Problem, rejectProblems } from "../../base/error.js";
import { memoizeOn } from "../../base/memoize.js";
import { policyFaults } from "../../formats/tree/faults.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import type { ManifestDraft } from "./manifest-draft.js";
import { openSources } from "./open-sources.js";
import type { ResolvedSource } from "./source-loader.js";

const problemsIn = memoizeOn(({ texts }: ParsedTree, source): Problem[] =>
  [...texts].flatMap(([path, text]) =>
    policyFaults(text).map(({ line, message, hint }) => ({
      file: `${source}:${path}`,
      line,
      message,
      hint: hint ?? "correct the node in its source, where `contexts verify` checks it",
    })),
  ),
);

/** A source that stays at its locked commit is let through: the project has it already, and cannot correct it. */
export async function refuseUnreadableNodes(draft: ManifestDraft): Promise<void> {
  const staysPinned = ({ name, pin, request }: ResolvedSource): boolean =>
    pin.commit !== undefined &&
    !draft.unlocked.has(name) &&
    draft.locks.sides.some(({ sources }) => {
      const locked = sources.get(name);
      return locked !== undefined && locked.commit === pin.commit && locked.request.path === request.path;
    });
  const taken = [...(await openSources(draft)).values()].filter((source) => !staysPinned(source));
  rejectProblems(
    "invalid-source",
    taken.flatMap(({ name, tree }) => (tree ? problemsIn(tree, name) : [])),
  );
}
