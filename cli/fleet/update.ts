import { type UpdateAllOptions, updateAll } from "../../core/ops/fleet/update.js";
import type { CommandOutcome } from "../command.js";
import { confirmUpdates, fleetChangesOutcome } from "./changes.js";

export async function run(options: UpdateAllOptions, canAsk: boolean): Promise<CommandOutcome> {
  return fleetChangesOutcome(await updateAll({ ...options, confirm: canAsk ? confirmUpdates : undefined }), options);
}
