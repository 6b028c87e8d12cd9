import type { VNode } from "preact";
import { useApi } from "../../api.js";
import { linkWith } from "../../location.js";
import { Loaded, Notice } from "../../ui/feedback.js";
import { useDebounced } from "../../ui/filter.js";
import { counted, formatCompact } from "../../ui/format.js";
import { Badge, Patterns, Section } from "../../ui/parts.js";
import { Text } from "../../ui/text.js";
import { type Forest, ownerKey, ownerStyle, ownersLabel, softLinksOf, type TreeItem } from "./forest.js";

export function Swatch({ forest, owners }: { forest: Forest; owners: readonly string[] }): VNode {
  return <span class="swatch" style={ownerStyle(forest, owners)} />;
}

export function NodeRow({ forest, entry, note }: { forest: Forest; entry: TreeItem; note?: string }): VNode {
  return (
    <li>
      <Swatch forest={forest} owners={entry.node.owners} />
      <a class="grow" href={linkWith({ node: entry.id })}>
        {entry.title}
      </a>
      <span class="muted">{note ?? ownersLabel(entry.node)}</span>
    </li>
  );
}

export function NodePanel({ forest, entry, query }: { forest: Forest; entry: TreeItem; query: string }): VNode {
  const { title, description, owners, ownersUnreadable, governs, tokens, faults = [] } = entry.node;
  const answer = useApi("node", { path: useDebounced(entry.id), query: useDebounced(query) });
  const { to, from } = softLinksOf(forest, entry);
  const below =
    entry.nodes > 1 && `; ${formatCompact(entry.tokens)} with the ${counted(entry.nodes - 1, "node")} below`;
  return (
    <>
      <header>
        <code class="muted">{entry.id}</code>
        <h1>{title}</h1>
        {description && <p class="muted">{description}</p>}
      </header>
      {faults.map((fault) => (
        <Notice key={fault} tone="warn" message={fault} />
      ))}
      <dl>
        <dt>Owners</dt>
        <dd class="row">
          {ownersUnreadable && <Badge tone="warn">Unreadable, so inherited</Badge>}
          {owners.length === 0 && "None"}
          {owners.map((owner) => (
            <a key={owner} class="chip" href={linkWith({ owner: ownerKey(owner) })}>
              <Swatch forest={forest} owners={[owner]} />
              {owner}
            </a>
          ))}
        </dd>
        <dt>Size</dt>
        <dd>
          {counted(tokens, "token")}
          <span class="muted">{below}</span>
        </dd>
        <dt>Governs</dt>
        <dd>{governs.length > 0 ? <Patterns patterns={governs} /> : <span class="muted">No code of its own</span>}</dd>
      </dl>
      <Section title="What an agent gets">
        <Loaded answer={answer}>
          {({ node, words }) => (
            <div class="card">
              <Text text={node.text} words={words} />
            </div>
          )}
        </Loaded>
      </Section>
      {Object.entries({ "Soft links": to, "Linked from": from }).map(
        ([heading, others]) =>
          others.length > 0 && (
            <Section key={heading} title={heading}>
              <ul class="card rows">
                {others.map((other) => (
                  <NodeRow key={other.id} forest={forest} entry={other} />
                ))}
              </ul>
            </Section>
          ),
      )}
    </>
  );
}
