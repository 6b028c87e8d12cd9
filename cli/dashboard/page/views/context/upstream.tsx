import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type ApiResponse, type ApiResult, post } from "../../api.js";
import { Failed } from "../../ui/feedback.js";

export type UpstreamResponse = ApiResponse<ApiResult<"upstream">>;

/** Stopping, or leaving the table, abandons the request. */
export function AskUpstream(props: { answer: UpstreamResponse; onAnswer: (answer: UpstreamResponse) => void }): VNode {
  const { answer, onAnswer } = props;
  const [isAsking, setAsking] = useState(false);
  useEffect(() => {
    if (!isAsking) return undefined;
    const controller = new AbortController();
    onAnswer({});
    void post("upstream", {}, controller.signal).then((next) => {
      if (controller.signal.aborted) return;
      onAnswer(next);
      setAsking(false);
    });
    return () => controller.abort();
  }, [isAsking]);
  return (
    <>
      <div class="row">
        <button type="button" class="button" onClick={() => setAsking(!isAsking)}>
          {isAsking ? "Stop asking" : "Ask upstream"}
        </button>
        <output class="muted">
          {isAsking ? "Waiting for the sources to answer…" : !answer.data && "Upstream has not been asked."}
        </output>
      </div>
      {answer.error && <Failed error={answer.error} />}
    </>
  );
}
