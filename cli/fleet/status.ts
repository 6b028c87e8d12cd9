import { isClean } from "../../core/install/pipeline/drift.js";
import type { StatusOptions } from "../../core/install/pipeline/status.js";
import { statusAll } from "../../core/ops/fleet/status.js";
import type { CommandOutcome } from "../command.js";
import { statusLines } from "../ui/status.js";
import { fleetOutcome } from "./table.js";

export async function fleetStatusOutcome(options: StatusOptions): Promise<CommandOutcome> {
  return fleetOutcome(await statusAll(options), (result) => {
    // A note, such as that of an absent cache, would stand in the row of every fresh clone.
    const findings = result.findings.filter(({ code, severity }) => severity !== "note" || code === "held");
    return { state: isClean(result) ? "ok" : "drift", lines: statusLines({ ...result, findings }) };
  });
}
