import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { builtInSource } from "../contracts/setup/source.js";
import type { ChangeOptions } from "../install/pipeline/plan.js";
import { reconcile } from "../install/pipeline/reconcile.js";
import { requireManifest } from "../install/resolve/manifest-draft.js";

/** Applies the manifest and the local layers, and repairs a conflicted lock, without moving a pin. */
export function sync(options: ChangeOptions = {}): Promise<ChangesResult> {
  return reconcile(options, {
    command: "sync",
    builtIn: builtInSource(options),
    prepare: async (draft) => requireManifest(draft),
  });
}
