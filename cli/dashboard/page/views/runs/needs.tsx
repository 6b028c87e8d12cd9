import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RunDetail } from "../../../../../core/ops/runs/detail.js";
import type { Need } from "../../../../../schema/generated/run.js";
import { post } from "../../api.js";
import { linkTo } from "../../location.js";
import { type StableEntry, useStableList } from "../../stable-state.js";
import { Badge, Section } from "../../ui/parts.js";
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
  const takesAnswer = need.kind === "blocked" && last === `contexts run ${run.id}`;
  return <Commands commands={[takesAnswer ? `${last} --answer "…"` : last]} />;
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
