import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { ContextsError } from "../base/error.js";
import { builtInSource } from "../contracts/setup/source.js";
import { itemRemovalEdits, namesItems } from "../install/pipeline/item-choices.js";
import type { ChangeOptions } from "../install/pipeline/plan.js";
import { reconcile } from "../install/pipeline/reconcile.js";
import { removalEdits, stillInheritedFindings } from "../install/pipeline/remove.js";
import { requireManifest, withEdits } from "../install/resolve/manifest-draft.js";
import { selectListed } from "../install/resolve/select-sources.js";

export interface RemoveOptions extends ChangeOptions {
  /** Sources, items as `kind:name`, chosen plugins as `plugin:name`, or targets to take from the sources that feed them. */
  readonly only: readonly string[];
}

/** Takes sources, or some of their targets, out of the project. A folder that no source feeds gets its own files back. */
export function remove(options: RemoveOptions): Promise<ChangesResult> {
  return reconcile(options, {
    command: "remove",
    builtIn: builtInSource(options),
    async prepare(draft) {
      if (options.only.length === 0) throw new ContextsError("usage", "name a source, a target or an item to remove");
      const items = options.only.filter((word) => namesItems(draft, word));
      const others = options.only.filter((word) => !items.includes(word));
      requireManifest(draft);
      return withEdits(draft, [
        ...itemRemovalEdits(draft, items),
        ...(others.length > 0 ? await removalEdits(draft, selectListed(draft, others)) : []),
      ]);
    },
    review: async (placed) => ({ findings: stillInheritedFindings(placed.draft.locks.sides, placed.resolution.lock) }),
  });
}
