import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApiFailure, ApiResponse } from "../../api.js";
import { Failed } from "../../ui/feedback.js";

interface Props {
  readonly label: string;
  readonly disabled?: boolean;
  readonly send: () => Promise<ApiResponse<unknown>>;
}

/** A button that sends one request, and says why if that is refused. */
export function Action({ label, disabled, send }: Props): VNode {
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<ApiFailure>();
  async function act({ detail }: MouseEvent): Promise<void> {
    if (detail > 1) return;
    setSending(true);
    setError((await send()).error);
    setSending(false);
  }
  return (
    <>
      <button type="button" class="button" disabled={isSending || disabled} onClick={(event) => void act(event)}>
        {label}
      </button>
      {error && <Failed error={error} />}
    </>
  );
}
