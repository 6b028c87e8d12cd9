import { installAll } from "../../core/ops/fleet/install.js";
import type { CommandOutcome } from "../command.js";
import { fleetChangesOutcome } from "./changes.js";

export async function run(options: NonNullable<Parameters<typeof installAll>[0]>): Promise<CommandOutcome> {
  return fleetChangesOutcome(await installAll(options), options);
}
