import { syncAll } from "../../core/ops/fleet/sync.js";
import type { CommandOutcome } from "../command.js";
import { fleetChangesOutcome } from "./changes.js";

export async function run(options: NonNullable<Parameters<typeof syncAll>[0]>): Promise<CommandOutcome> {
  return fleetChangesOutcome(await syncAll(options), options);
}
