/** The plan of a run as it would be approved now, after its contracts, settings or commands have changed. */
import type { VNode } from "preact";
import type { RunDetail } from "../../../../../core/ops/runs/detail.js";
import { useReadVersion } from "../../stable-state.js";
import { Boundaries, Gates, PlanApproval, PlanDetails } from "./plan.js";

export function RevisionNotice({ onOpen }: { onOpen: () => void }): VNode {
  return (
    <div class="notice warn next-step">
      <span>
        Contracts, settings or commands have changed. The run keeps the approved ones until you approve these.
      </span>
      <button type="button" class="button" onClick={onOpen}>
        Read the changed plan
      </button>
    </div>
  );
}

export function Revision({ run, onClose }: { run: RunDetail; onClose: () => void }): VNode {
  const [isRead, onRead] = useReadVersion(`${run.folder} ${run.approval?.at}`, run.hash);
  return (
    <article class="page run" tabIndex={-1}>
      <header class="row">
        <h2 class="grow">{run.title}: the changed plan</h2>
        <button type="button" class="button" onClick={onClose}>
          Back to the run
        </button>
      </header>
      <PlanDetails run={run} />
      <Boundaries run={run} />
      <Gates run={run} />
      <PlanApproval run={run} isRead={isRead} onRead={onRead} />
    </article>
  );
}
