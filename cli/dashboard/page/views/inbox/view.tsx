import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../../../../core/base/words.js";
import type { InboxStatus } from "../../../../../schema/generated/output/inbox.js";
import { type ApiFailure, post, useApi } from "../../api.js";
import { useStableList } from "../../stable-state.js";
import { Empty, Failed, Loaded, Notice } from "../../ui/feedback.js";
import { formatTime } from "../../ui/format.js";
import { Badge, Section } from "../../ui/parts.js";
import { ItemRow, WaitingItem } from "./items.js";

const POLL_MS = 3000;
const MOST_OTHERS = 50;

export const useInboxWaiting = (): number | undefined => useApi("inbox", {}, POLL_MS).data?.needsHuman;

function Heading({ inbox: { repos, paused, live, polledAt, due } }: { inbox: InboxStatus }): VNode {
  const [error, setError] = useState<ApiFailure>();
  const toggle = async (): Promise<void> => setError((await post(paused ? "resume" : "pause", {})).error);
  const facts = [
    repos.join(", "),
    polledAt && `last polled ${formatTime(polledAt)}`,
    due.length > 0 && `${count(due.length, "item")} to look at`,
  ];
  return (
    <header>
      <div class="row">
        <h2>Inbox</h2>
        <span class="grow">
          <Badge tone={paused ? "warn" : live ? "good" : "neutral"}>
            {paused ? "paused" : live ? "watching" : "not running"}
          </Badge>
        </span>
        <button type="button" class="button" onClick={() => void toggle()}>
          {paused ? "Resume" : "Pause"}
        </button>
      </div>
      <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      {error && <Failed error={error} />}
    </header>
  );
}

function Inbox({ inbox }: { inbox: InboxStatus }): VNode {
  const { repos, configured, items, paused, live, lastError } = inbox;
  const waiting = useStableList(
    items.filter(({ needsHuman }) => needsHuman),
    ({ id, run, question }) => JSON.stringify([id, question && run, question]),
  );
  if (repos.length === 0 && items.length === 0 && !paused && !live) {
    return configured ? (
      <Empty title="The inbox has not been started" command="contexts inbox run">
        It is set up to watch {configured.join(", ")}.
      </Empty>
    ) : (
      <Empty title="No inbox is set up" command="contexts inbox run">
        The inbox turns requests on GitHub into agent work, and asks you here before it publishes anything. List the
        repos to watch under <code>inbox</code> in <code>contexts.yml</code>, then start it.
      </Empty>
    );
  }
  const others = items.filter(({ needsHuman }) => !needsHuman);
  return (
    <div class="page inbox">
      <Heading inbox={inbox} />
      <Section title="Needs a person" aside={inbox.needsHuman > 0 && count(inbox.needsHuman, "item")}>
        {waiting.length === 0 && <p class="muted">Nothing waits for you.</p>}
        {waiting.map((entry) => (
          <WaitingItem key={entry.key} entry={entry} />
        ))}
      </Section>
      {/* These come and go, so above the questions they would move the buttons. */}
      {paused && <Notice tone="warn" message="Nothing starts or is posted until you resume. Your answers are kept." />}
      {!live && (
        <Notice tone="neutral" message="Nothing acts on your answers until you start it with `contexts inbox run`." />
      )}
      {lastError && <Notice tone="bad" message={lastError.message} hint={lastError.hint} />}
      {others.length > 0 && (
        <Section
          title="Other items"
          aside={others.length > MOST_OTHERS && `The newest ${MOST_OTHERS} of ${others.length}`}
        >
          <div class="card entries">
            {others.slice(0, MOST_OTHERS).map((item) => (
              <ItemRow key={item.id} item={item} />
            ))}
          </div>
        </Section>
      )}
    </div>
  );
}

export function InboxView(): VNode {
  return <Loaded answer={useApi("inbox", {}, POLL_MS)}>{(inbox) => <Inbox inbox={inbox} />}</Loaded>;
}
