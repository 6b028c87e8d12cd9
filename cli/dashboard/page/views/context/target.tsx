import type { VNode } from "preact";
import { type ApiResult, useApi } from "../../api.js";
import { linkTo, linkWith } from "../../location.js";
import { Failed, Loaded, Notice } from "../../ui/feedback.js";
import { formatInteger, percent } from "../../ui/format.js";
import { Badge, ChoiceGroup, Section } from "../../ui/parts.js";
import { Patch, Text } from "../../ui/text.js";
import { STATES } from "./states.js";
import { TagComparison } from "./tag-comparison.js";

export type Installed = ApiResult<"targets">;
export type Summary = Installed["targets"][number];
type Detail = ApiResult<"target">;

function Layers({ layers }: Pick<Detail, "layers">): VNode {
  return (
    <Section title="Layers" aside="in the order read">
      <ol class="card rows">
        {layers.map(({ source, path, via, owners }) => (
          <li key={`${source}:${path}`}>
            <span class="grow">
              <span class="muted">{source}:</span>
              {owners ? <a href={linkTo("tree", { node: `${source}:${path}` })}>{path}</a> : path}
            </span>
            {via && <Badge>{via}</Badge>}
            <span class="muted">{owners?.join(", ") || (source === "local" ? "this project" : "no owner")}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}

function Chain({ chain, budget }: Pick<Detail, "chain"> & Pick<Installed, "budget">): VNode {
  const total = chain.reduce((sum, { bytes }) => sum + bytes, 0);
  const scale = Math.max(total, budget.bytes);
  const limit = `${formatInteger(budget.bytes)} ${budget.of === "codex" ? "that Codex reads" : "budgeted"}`;
  return (
    <Section title="Chain" aside={`${formatInteger(total)} bytes of ${limit}`}>
      <ol class={`card rows chain ${total > budget.bytes ? "bad" : "accent"}`}>
        {chain.map(({ folder, bytes, isTarget }, index) => {
          const before = chain.slice(0, index).reduce((sum, above) => sum + above.bytes, 0);
          const name = folder === "." ? "project root" : folder;
          return (
            <li key={folder}>
              <span class="clip" title={folder}>
                {isTarget ? <a href={linkWith({ target: folder })}>{name}</a> : `${name} (hand-written)`}
              </span>
              <span class="meter">
                <span style={{ marginLeft: percent(before, scale), width: percent(bytes, scale) }} />
              </span>
              <span class="number muted">{formatInteger(bytes)}</span>
            </li>
          );
        })}
        <li>
          <span class="muted">{total > budget.bytes ? "Over by" : "Left"}</span>
          <span />
          <span class="number">{formatInteger(Math.abs(budget.bytes - total))}</span>
        </li>
      </ol>
    </Section>
  );
}

function Drift({ diffs, aside }: Pick<Detail, "diffs"> & { aside: string }): VNode {
  return (
    <Section title="Drift" aside={aside}>
      {diffs.map(({ path, patch, linesAdded, linesRemoved }) => (
        <div key={path} class="card">
          <header>
            <code class="grow">{path}</code>
            <Badge tone="good">+{linesAdded}</Badge>
            <Badge tone="bad">−{linesRemoved}</Badge>
          </header>
          <Patch patch={patch} />
        </div>
      ))}
    </Section>
  );
}

function InstalledText({ names, text }: Detail["texts"][number]): VNode {
  return (
    <div class="card">
      <header>
        <code>{names.join(" · ")}</code>
      </header>
      {text === undefined ? <p class="aside muted">No file of the project is there.</p> : <Text text={text} />}
    </div>
  );
}

export function TargetPanel(props: { summary: Summary; installed: Installed; tag?: string }): VNode {
  const { target, state, tag: inUse } = props.summary;
  const { sources, budget, hints } = props.installed;
  const answer = useApi("target", { target });
  const pending = useApi("pending", state === "outdated" ? { target } : undefined);
  const coming = pending.data?.diffs ?? [];
  const remedy = coming.length > 0 ? "apply that with `contexts sync`" : hints[state];
  const others = [...new Set(["default", ...sources.flatMap(({ tags }) => tags)])].filter((name) => name !== inUse);
  const tag = others.find((name) => name === props.tag);
  const choices = others.map((name) => [name, `Beside ${name}`] as const);
  const chooser = (
    <ChoiceGroup label="Tags" param="tag" chosen={tag} choices={[[undefined, "Installed"], ...choices]} />
  );
  return (
    <article class="page">
      <header class="row">
        <h1>{target === "." ? "Project root" : target}</h1>
        <Badge tone={STATES[state].tone}>{state}</Badge>
        <Badge>tag {inUse}</Badge>
      </header>
      {state !== "ok" && <Notice tone={STATES[state].tone} message={STATES[state].meaning} hint={remedy} />}
      <Loaded answer={answer}>
        {({ layers, chain, texts, diffs, findings }) => (
          <>
            {findings.map(({ message, hint }) => (
              <Notice key={message} tone="warn" message={message} hint={hint} />
            ))}
            <div class="columns">
              <Layers layers={layers} />
              <Chain chain={chain} budget={budget} />
            </div>
            {diffs.length > 0 && <Drift diffs={diffs} aside="from the pinned text" />}
            {pending.error && <Failed error={pending.error} />}
            {coming.length > 0 && <Drift diffs={coming} aside="what a sync would change" />}
            <Section title="What an agent gets" aside={others.length > 0 && chooser}>
              {tag === undefined && texts.map((one) => <InstalledText key={one.names[0]} {...one} />)}
              {tag !== undefined && <TagComparison target={target} inUse={inUse} tag={tag} />}
            </Section>
          </>
        )}
      </Loaded>
    </article>
  );
}
