import type { VNode } from "preact";
import type { InboxItem } from "../../../../../schema/generated/output/inbox.js";
import { post } from "../../api.js";
import { linkTo } from "../../location.js";
import type { StableEntry } from "../../stable-state.js";
import { Notice } from "../../ui/feedback.js";
import { Badge } from "../../ui/parts.js";
import { Paragraph, TextCard } from "../../ui/text.js";
import { Decision } from "../runs/decision.js";
import { WebLink } from "../runs/parts.js";

const ASKS = {
  reply: { what: "This reply would be posted, word for word:", yes: "Approve reply" },
  proposal: { what: "This would be pushed and proposed:", yes: "Approve proposal" },
  fork: { what: "Its code would run on this machine, with your rights:", yes: "Approve running it" },
} as const;

const TONES = { new: "neutral", wip: "accent", human: "warn", done: "good" } as const;

function About({ item: { id, title, url, request, run, posted } }: { item: InboxItem }): VNode {
  return (
    <>
      <p class="claim">{title}</p>
      <p class="about muted">
        <WebLink url={url}>{id}</WebLink>
        {request && <WebLink url={request.url}>{`asked by ${request.by}`}</WebLink>}
        {posted && <WebLink url={posted}>the reply</WebLink>}
        {run && <a href={linkTo("runs", { run })}>its run</a>}
      </p>
    </>
  );
}

function Quoted({ title, text }: { title: string; text: string }): VNode {
  return (
    <figure aria-label={title}>
      <figcaption class="muted">{title}</figcaption>
      <TextCard text={text} />
    </figure>
  );
}

export function WaitingItem({ entry }: { entry: StableEntry<InboxItem> }): VNode {
  const { item, isGone } = entry;
  const { id, reason, summary, run, question, asked, unsent, runError } = item;
  return (
    <article class="card item" aria-label={id}>
      <div>
        <About item={item} />
      </div>
      {asked && <Quoted title="What was asked" text={asked} />}
      {reason && <Paragraph class="reason" text={reason} />}
      {summary && summary !== reason && <p class="muted">The agent says: {summary}</p>}
      {unsent && <Quoted title="What was not sent" text={unsent} />}
      {question && run ? (
        <>
          <p>
            {ASKS[question.kind].what} {question.commit && <code>{question.commit}</code>}
          </p>
          {question.text !== undefined && <TextCard text={question.text} />}
          {question.text?.includes("@\u2060") && (
            <p class="muted">The inbox puts U+2060 after an @, so that the mention notifies nobody.</p>
          )}
          <Decision
            yes={ASKS[question.kind].yes}
            entry={entry}
            send={(deny) => post("answer", { id: run, need: question.need, deny })}
          />
        </>
      ) : runError ? (
        <Notice tone="bad" {...runError} />
      ) : (
        <p class="muted">
          {isGone ? "This no longer waits for you." : "Answer on GitHub. A comment there brings it back to the agent."}
        </p>
      )}
    </article>
  );
}

export function ItemRow({ item }: { item: InboxItem }): VNode {
  const { state, answer, summary } = item;
  return (
    <div class="entry">
      <div>
        <Badge tone={answer ? "accent" : TONES[state]}>{answer ?? state}</Badge>
      </div>
      <div>
        <About item={item} />
        {summary && <p>{summary}</p>}
      </div>
    </div>
  );
}
