import { statusAll } from "../../core/ops/fleet/status.js";
import { isClean, type StatusOptions } from "../../core/ops/status.js";
import type { CommandOutcome } from "../command.js";
import { statusLines } from "../ui/status.js";
import { fleetOutcome } from "./table.js";

export async function fleetStatusOutcome(options: StatusOptions): Promise<CommandOutcome> {
  return fleetOutcome(await statusAll(options), (result) => {
    // A note, such as that of an absent cache, would stand in the row of every fresh clone.
    const findings = result.findings.filter(({ severity }) => severity !== "note");
    return { state: isClean(result) ? "ok" : "drift", lines: statusLines({ ...result, findings }) };
  });
}
