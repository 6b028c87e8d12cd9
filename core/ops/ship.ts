import type { ShipResult } from "../../schema/generated/output/ship.js";
import { type Delivery, deliver } from "../work/delivery/deliver.js";
import { openPullRequestFor } from "../work/delivery/pull-request.js";
import { runDeliveryStrategy } from "../work/delivery/run-delivery.js";
import { requireFinishedPlan, shippedRepositories, withShippedHint } from "../work/delivery/ship-status.js";
import type { DeliveryOptions } from "../work/execution/options.js";
import type { RunContext } from "../work/execution/run-context.js";
import { withRunContext } from "../work/execution/with-run-context.js";
import { saveRun, withRunLock } from "../work/records/run-record.js";
import { markShipped } from "../work/records/status.js";
import { findRunStorage } from "../work/records/storage.js";
import { install } from "./install.js";

export interface ShipOptions extends DeliveryOptions {
  readonly id: string;
  /** Merge into the base here. A repository without a remote always is. */
  readonly merge?: boolean;
  /** Leave a conflict to a person. */
  readonly noResolver?: boolean;
}

async function shipRest(runContext: RunContext, options: ShipOptions): Promise<Delivery> {
  const { record } = runContext.run;
  // An earlier `ship` may have pushed a branch and failed to open its pull request.
  const entries = options.dryRun || options.offline ? [] : record.repositories;
  for (const entry of entries) await openPullRequestFor(runContext, entry);
  if (record.status === "shipped") return { changeSets: [], gates: [], needs: [] };
  const delivery = await deliver(runContext, runDeliveryStrategy(runContext, options), options);
  if (delivery.needs.length === 0 && !options.dryRun) markShipped(runContext.run);
  return delivery;
}

/** Checks a finished run again, and opens pull requests or merges. Run again, it finishes what is left. */
export function ship(options: ShipOptions): Promise<ShipResult> {
  const { dryRun } = options;
  return withRunLock(findRunStorage(options), options.id, async (run) => {
    const approvedPlan = requireFinishedPlan(run);
    try {
      const delivery = await withRunContext(run, approvedPlan, { ...options, install }, (runContext) =>
        shipRest(runContext, options),
      );
      const { gates, needs } = delivery;
      const status = run.record.status === "shipped" ? "shipped" : needs.length > 0 ? "needsHuman" : "ready";
      const applied = status === "shipped" && !dryRun;
      const repositories = shippedRepositories(run, delivery);
      return { id: run.record.id, status, applied, repositories, gates, needsHuman: needs };
    } catch (error) {
      throw withShippedHint(run, error);
    } finally {
      if (!dryRun) saveRun(run);
    }
  });
}
