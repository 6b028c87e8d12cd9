import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RunDetail } from "../../../../../core/ops/runs/detail.js";
import type { Need } from "../../../../../schema/generated/run.js";
import { post } from "../../api.js";
import { linkTo } from "../../location.js";
import { type StableEntry, useStableList } from "../../stable-state.js";
import { Badge, Section } from "../../ui/parts.js";
import { Action } from "./action.js";
import { Decision } from "./decision.js";
import { Commands, NeedText } from "./parts.js";

interface Props {
  readonly run: RunDetail;
  readonly entry: StableEntry<Need>;
}

function Question({ run: { id, hash }, entry }: Props): VNode {
  const need = entry.item;
  const [note, setNote] = useState("");
  return (
    <Decision
      yes="Approve"
      entry={entry}
      send={(deny) => post("answer", { id, hash, need: need.id, deny, note: note || undefined })}
    >
      <input
        class="field grow"
        aria-label="A note for the workers"
        placeholder="A note for the workers (optional)"
        value={note}
        onInput={({ currentTarget }) => setNote(currentTarget.value)}
      />
    </Decision>
  );
}

function Reply({ run: { id, updatedAt }, entry }: Props): VNode {
  const [text, setText] = useState("");
  return (
    <div class="row reply">
      <textarea
        class="field grow"
        rows={2}
        aria-label="Your answer"
        placeholder="Your answer"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <Action
        label="Save answer"
        disabled={!text.trim()}
        send={() => post("reply", { id, updatedAt, need: entry.item.id, text })}
      />
    </div>
  );
}

function NextAction({ run, entry }: Props): VNode | null {
  const need = entry.item;
  if (run.item) return <a href={linkTo("inbox")}>See {run.item} in the inbox</a>;
  if (run.status === "running") return <p class="muted">You can act on this once the other workers have ended.</p>;
  if (run.kind === "run" && (need.kind === "approval" || need.kind === "proposal")) {
    return <Question run={run} entry={entry} />;
  }
  if (entry.isGone) return <p class="muted">This no longer waits for you.</p>;
  const last = run.next.at(-1);
  if (!last) return null;
  const isAnswered = run.answered.includes(need.id);
  if (run.kind === "run" && need.kind === "blocked" && !isAnswered) return <Reply run={run} entry={entry} />;
  return (
    <>
      {isAnswered && <p>Your answer is saved. The dashboard starts no agents, so go on in a terminal:</p>}
      <Commands commands={[last]} />
    </>
  );
}

export function Needs({ run }: { run: RunDetail }): VNode {
  const entries = useStableList(run.needsHuman, (need) => JSON.stringify(need));
  return (
    <Section title="Needs a person">
      {entries.map((entry) => {
        const need = entry.item;
        const worktree = need.kind !== "proposal" && run.workers.find(({ id }) => id === need.worker)?.desk;
        return (
          <div key={entry.key} class="notice warn need" role="group" aria-label={need.id}>
            <div>
              <Badge tone="warn">{need.kind}</Badge>
            </div>
            <NeedText need={need} />
            {worktree && (
              <p class="muted">
                Its files are in <code>{worktree}</code>
              </p>
            )}
            <NextAction run={run} entry={entry} />
          </div>
        );
      })}
    </Section>
  );
}
