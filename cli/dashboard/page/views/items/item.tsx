import type { VNode } from "preact";
import { type ApiResult, useApi } from "../../api.js";
import { Loaded, Notice, type Tone } from "../../ui/feedback.js";
import { formatInteger } from "../../ui/format.js";
import { Badge, Patterns, Section } from "../../ui/parts.js";
import { Patch, TextCard } from "../../ui/text.js";
import { STATES } from "../context/states.js";

export type Item = ApiResult<"items">["items"][number];

export const SCOPES = { private: "private", user: "user-level" };

const HELD = { tone: "accent", meaning: "It is not installed until a person approves what it runs" } as const;

export const stateOf = ({ state }: Item): { tone: Tone; meaning: string } => (state === "held" ? HELD : STATES[state]);

function Edits({ item: { id, scope } }: { item: Item }): VNode {
  return (
    <Loaded answer={useApi("itemEdits", { id, scope })}>
      {(edits) =>
        edits.map(({ path, patch }) => (
          <Section key={path} title="Edit" aside={<code>{path}</code>}>
            <div class="card">
              <Patch patch={patch} />
            </div>
          </Section>
        ))
      }
    </Loaded>
  );
}

export function ItemPanel({ item }: { item: Item }): VNode {
  const { name, kind, source, scope, state, description, hint, runs = [], tools = [], tokens, outputs } = item;
  const { tone, meaning } = stateOf(item);
  return (
    <article class="page">
      <header class="row">
        <h1>{name}</h1>
        <Badge tone={tone}>{state}</Badge>
        {scope && <Badge>{SCOPES[scope]}</Badge>}
        <span class="muted">
          {kind} from {source}
        </span>
      </header>
      {description && <p>{description}</p>}
      {hint && <Notice tone={tone} message={meaning} hint={hint} />}
      {runs.length > 0 && (
        <Section title={state === "held" ? "Would run" : "Runs"}>
          <TextCard text={runs.join("\n")} />
        </Section>
      )}
      {state === "modified" && <Edits item={item} />}
      <Section title="Tools">{tools.length > 0 ? <Patterns patterns={tools} /> : <p>No tool gets it.</p>}</Section>
      {tokens && (
        <Section title="Tokens" aside="estimated">
          <p>
            {formatInteger(tokens.always)} in every session, and {formatInteger(tokens.onUse)} more when it is used
          </p>
        </Section>
      )}
      {outputs.length > 0 && (
        <Section title="Installed at">
          <Patterns patterns={outputs} />
        </Section>
      )}
    </article>
  );
}
