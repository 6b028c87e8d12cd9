import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApiFailure, ApiResponse } from "../../api.js";
import type { StableEntry } from "../../stable-state.js";
import { Failed } from "../../ui/feedback.js";

interface DecisionProps {
  /** The words on the button that says yes. */
  readonly yes: string;
  readonly cannotApprove?: boolean;
  /** Its place in a list of questions. */
  readonly entry?: StableEntry<unknown>;
  readonly send: (deny: boolean) => Promise<ApiResponse<unknown>>;
  readonly children?: ComponentChildren;
}

const DOUBLE_CLICK_MS = 500;
let lastClick: MouseEvent | undefined;

/** Firefox may count clicks anew once another element is under the pointer, so `detail` alone does not tell. */
function repeatsLastClick(event: MouseEvent): boolean {
  const last = lastClick;
  lastClick = event;
  if (!last || event.detail !== 1) return event.detail > 1;
  const isNear = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < 5;
  return isNear && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS;
}

/** It is no form and has no shortcut, so that a stray key decides nothing. */
export function Decision({ yes, cannotApprove, entry, send, children }: DecisionProps): VNode {
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<ApiFailure>();
  const isClosed = isSending || entry?.isGone;
  async function decide(deny: boolean, event: MouseEvent): Promise<void> {
    // After the first click of two, the next question's button may be under the pointer.
    if (repeatsLastClick(event)) return;
    // The button is about to be disabled and then removed, and the focus would fall to the top of the page.
    (event.currentTarget as HTMLElement).closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    setSending(true);
    const answer = await send(deny);
    if (!answer.error) entry?.dismiss();
    setError(answer.error);
    setSending(false);
  }
  return (
    <>
      <div class="row decision">
        {entry?.isGone ? <span class="grow muted">This no longer waits for you.</span> : children}
        <div class="buttons">
          <button
            type="button"
            class="button primary"
            disabled={isClosed || cannotApprove}
            onClick={(event) => void decide(false, event)}
          >
            {yes}
          </button>
          <button type="button" class="button danger" disabled={isClosed} onClick={(event) => void decide(true, event)}>
            Deny
          </button>
        </div>
      </div>
      {error && <Failed error={error} />}
    </>
  );
}
