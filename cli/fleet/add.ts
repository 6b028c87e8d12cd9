import { addAll } from "../../core/ops/fleet/add.js";
import type { CommandOutcome } from "../command.js";
import { fleetChangesOutcome } from "./changes.js";

export async function run(options: NonNullable<Parameters<typeof addAll>[0]>): Promise<CommandOutcome> {
  return fleetChangesOutcome(await addAll(options), options);
}
