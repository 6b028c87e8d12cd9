import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { builtInSource } from "../contracts/setup/source.js";
import { type AddedSource, type AddOptions, addSource } from "../install/pipeline/add.js";
import { addFindings } from "../install/pipeline/add-findings.js";
import { reconcile } from "../install/pipeline/reconcile.js";

/** Adds a source to the manifest, or changes one that is there, and installs its newest commit. */
export function add(options: AddOptions): Promise<ChangesResult> {
  let added: AddedSource;
  return reconcile(options, {
    command: "add",
    builtIn: builtInSource(options),
    async prepare(draft) {
      added = await addSource(draft, options);
      return added.draft;
    },
    review: async ({ draft, resolution }) => ({
      skipped: added.skipped,
      findings: await addFindings(draft.project, resolution.lock, added.name),
    }),
  });
}
