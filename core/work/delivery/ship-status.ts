/** Whether a run can be shipped, and which of its repositories have been. */
import type { ShippedRepository } from "../../../schema/generated/output/ship.js";
import { ContextsError, toContextsError } from "../../base/error.js";
import { firstLine } from "../../base/one-line.js";
import { quoteAll } from "../../base/words.js";
import { refuseClosed } from "../approval/decisions.js";
import { openNeeds } from "../execution/needs.js";
import { type ApprovedPlan, readApprovedPlan } from "../plan/approved-plan.js";
import { hashOfPlanDraft, readPlanDraft } from "../plan/plan-file.js";
import { type Run } from "../records/run-record.js";
import { type Delivery } from "./deliver.js";

const UNFINISHED: Readonly<Record<string, string>> = {
  waiting: "waits for approval",
  approved: "has not been run since it was approved",
  denied: "was denied",
  running: "was interrupted",
  needsHuman: "needs a person",
  cancelled: "was cancelled",
};

export function requireFinishedPlan(run: Run): ApprovedPlan {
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

export function withShippedHint({ record }: Run, thrown: unknown): unknown {
  const shipped = record.repositories.flatMap((entry) => (entry.shipped ? entry.id : []));
  if (shipped.length === 0 || record.repositories.length === 1) return thrown;
  const { code, message, hint = "" } = toContextsError(thrown);
  const rest = `shipped so far: ${quoteAll(shipped)}; \`contexts ship ${record.id}\` goes on from there`;
  return new ContextsError(code, message, { hint: `${hint}\n${rest}`.trim(), cause: thrown });
}

export function shippedRepositories({ record }: Run, { changeSets }: Delivery): ShippedRepository[] {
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
