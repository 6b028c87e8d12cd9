/** What shows in place of content: a wait, an error, or nothing yet. */
import type { ComponentChildren, VNode } from "preact";
import type { ApiFailure, ApiResponse } from "../api.js";
import { Message } from "./text.js";

export function Empty(props: { title: string; command?: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{props.title}</h2>
      {props.children && <p>{props.children}</p>}
      {props.command && <code class="command">{props.command}</code>}
    </div>
  );
}

export type Tone = "neutral" | "good" | "warn" | "bad" | "accent";

/** Messages are written to follow `error:` or `hint:`. One that opens with a file's name keeps its case. */
const sentence = (text: string): string => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());

export function Notice({ tone, message, hint }: { tone: Tone; message: string; hint?: string | null }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Message text={sentence(message)} />
      {hint && (
        <span class="muted">
          <Message text={sentence(hint)} />
        </span>
      )}
    </div>
  );
}

export function Failed({ error }: { error: ApiFailure }): VNode {
  return <Notice tone="bad" message={error.message} hint={error.hint} />;
}

export function Loaded<T>(props: { answer: ApiResponse<T>; children: (data: T) => ComponentChildren }): VNode {
  const { answer, children } = props;
  if (answer.error) return <Failed error={answer.error} />;
  return answer.data === undefined ? <output class="loading">Loading…</output> : <>{children(answer.data)}</>;
}
