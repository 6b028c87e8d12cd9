import type { VNode } from "preact";
import { useApi } from "../../api.js";
import { linkWith } from "../../location.js";
import { Loaded } from "../../ui/feedback.js";
import { useDebounced } from "../../ui/filter.js";
import { counted, formatCompact } from "../../ui/format.js";
import { Patterns, Section } from "../../ui/parts.js";
import { TextCard } from "../../ui/text.js";
import { type Forest, ownerKey, ownerStyle, softLinksOf, type TreeItem } from "./forest.js";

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
      <span class="muted">{note ?? entry.node.owners.join(", ")}</span>
    </li>
  );
}

export function NodePanel({ forest, entry }: { forest: Forest; entry: TreeItem }): VNode {
  const { title, description, owners, governs, tokens } = entry.node;
  const answer = useApi("node", { path: useDebounced(entry.id) });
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
      <dl>
        <dt>Owners</dt>
        <dd class="row">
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
      <Section title="What an agent gets">
        <Loaded answer={answer}>{({ node }) => <TextCard text={node.text} />}</Loaded>
      </Section>
    </>
  );
}
