import type { ShippedRepository, ShipResult } from "../../schema/generated/output/ship.js";
import { ContextsError, toContextsError } from "../base/error.js";
import { firstLine } from "../base/one-line.js";
import { quoteAll } from "../base/words.js";
import { refuseClosed } from "../work/approval/decisions.js";
import { type Delivery, deliver } from "../work/delivery/deliver.js";
import { openPullRequestFor } from "../work/delivery/pull-request.js";
import { runDeliveryStrategy, shipLocationOf } from "../work/delivery/run-delivery.js";
import { openNeeds } from "../work/execution/needs.js";
import type { DeliveryOptions } from "../work/execution/options.js";
import type { RunContext } from "../work/execution/run-context.js";
import { withRunContext } from "../work/execution/with-run-context.js";
import { type ApprovedPlan, readApprovedPlan } from "../work/plan/approved-plan.js";
import { hashOfPlanDraft, readPlanDraft } from "../work/plan/plan-file.js";
import { type Run, saveRun, withRunLock } from "../work/records/run-record.js";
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

const UNFINISHED: Readonly<Record<string, string>> = {
  waiting: "waits for approval",
  approved: "has not been run since it was approved",
  denied: "was denied",
  running: "was interrupted",
  needsHuman: "needs a person",
  cancelled: "was cancelled",
};

function requireFinishedPlan(run: Run): ApprovedPlan {
  const { id, status, approval } = run.record;
  if (run.kind !== "run") refuseClosed(run);
  const approvedPlan = readApprovedPlan(run);
  const isEdited = status === "done" && approval?.hash !== hashOfPlanDraft(readPlanDraft(run));
  const why = UNFINISHED[status] ?? (approvedPlan && !isEdited ? undefined : "has changed since it was approved");
  if (approvedPlan && !why) return approvedPlan;
  const reasons = openNeeds(run.record).map((need) => `\n\`${need.id}\`: ${firstLine(need.reason)}`);
  const isApproved = status !== "waiting" && status !== "denied" && status !== "done";
  const approving = isApproved ? "" : `approve it with \`contexts approve ${id}\`, `;
  throw new ContextsError("not-ready", `\`${id}\` ${why}, so it cannot be shipped${reasons.join("")}`, {
    hint: `see \`contexts runs why ${id}\`, ${approving}and finish it with \`contexts run ${id}\``,
  });
}

async function shipRest(runContext: RunContext, options: ShipOptions): Promise<Delivery> {
  const { record } = runContext.run;
  const isOver = record.status === "shipped";
  // A branch may have been pushed without its pull request.
  for (const entry of options.dryRun || options.offline ? [] : record.repositories) {
    if (entry.shipped) await openPullRequestFor(runContext, shipLocationOf(runContext, entry).origin, entry);
  }
  if (isOver) return { changeSets: [], gates: [], needs: [] };
  const delivery = await deliver(runContext, runDeliveryStrategy(runContext, options), options);
  if (delivery.needs.length === 0 && !options.dryRun) markShipped(runContext.run);
  return delivery;
}

function withWhatIsShipped({ record }: Run, thrown: unknown): unknown {
  const shipped = record.repositories.flatMap((entry) => (entry.shipped ? entry.id : []));
  if (shipped.length === 0 || record.repositories.length === 1) return thrown;
  const { code, message, hint = "" } = toContextsError(thrown);
  const rest = `shipped so far: ${quoteAll(shipped)}; \`contexts ship ${record.id}\` goes on from there`;
  return new ContextsError(code, message, { hint: `${hint}\n${rest}`.trim(), cause: thrown });
}

function repositoriesOf({ record }: Run, { changeSets }: Delivery): ShippedRepository[] {
  return record.repositories.flatMap(({ id, base, branch, shipped }) => {
    const changeSet = changeSets.find(({ entry, changed }) => entry.id === id && changed.length > 0);
    const now = changeSet && {
      remote: changeSet.remote,
      changed: [...changeSet.changed],
      carried: changeSet.fork.carried,
    };
    return now || shipped ? { id, base, branch, ...now, ...shipped } : [];
  });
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
      return {
        id: run.record.id,
        status,
        applied,
        repositories: repositoriesOf(run, delivery),
        gates,
        needsHuman: needs,
      };
    } catch (error) {
      throw withWhatIsShipped(run, error);
    } finally {
      if (!dryRun) saveRun(run);
    }
  });
}
