import type { VNode } from "preact";
import { type ApiResult, useApi } from "../../api.js";
import { linkWith, type Params } from "../../location.js";
import { Failed, Loaded } from "../../ui/feedback.js";
import { formatInteger, percent } from "../../ui/format.js";
import { Badge, ChoiceGroup, Section } from "../../ui/parts.js";
import { Drift, Edits, Remedies } from "./drift.js";
import { LoadedText } from "./loaded-text.js";
import { STATES } from "./states.js";
import { TagComparison } from "./tag-comparison.js";

export type Installed = ApiResult<"context">;
export type Summary = Installed["targets"][number];
/** A target, or another installed file, which has no tag and no chain. */
export type Row = Pick<Summary, "target" | "state"> & Partial<Summary>;
type Detail = ApiResult<"target">;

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

function TeamDetail({ summary: { target, state }, budget }: { summary: Summary } & Pick<Installed, "budget">): VNode {
  const pending = useApi("pending", state === "outdated" ? { target } : undefined);
  return (
    <Loaded answer={useApi("target", { target })}>
      {({ chain, diffs }) => (
        <>
          <Drift diffs={diffs} aside="from the pinned text" />
          {pending.error && <Failed error={pending.error} />}
          <Drift diffs={pending.data?.diffs ?? []} aside="what a sync would change" />
          <Chain chain={chain} budget={budget} />
        </>
      )}
    </Loaded>
  );
}

function Header({ summary: { target, state, tag, scope, findings } }: { summary: Row }): VNode {
  return (
    <>
      <header class="row">
        <h1>{target === "." ? "Project root" : target}</h1>
        <span title={STATES[state].meaning}>
          <Badge tone={STATES[state].tone}>{state}</Badge>
        </span>
        {tag && <Badge>tag {tag}</Badge>}
        {scope && <Badge tone="accent">{scope}</Badge>}
      </header>
      <Remedies findings={findings} tone={STATES[state].tone} />
    </>
  );
}

export function FilePanel({ file }: { file: Row }): VNode {
  return (
    <article class="page">
      <Header summary={file} />
      <Edits findings={file.findings} />
    </article>
  );
}

export function TargetPanel(props: { summary: Summary; installed: Installed; params: Params }): VNode {
  const { summary, installed, params } = props;
  const { target, scope, tag: inUse } = summary;
  const offered = scope ? [] : ["default", ...installed.sources.flatMap((one) => (one.scope ? [] : one.tags))];
  const others = [...new Set(offered)].filter((name) => name !== inUse);
  const tag = others.find((name) => name === params.tag);
  const choices = others.map((name) => [name, `Beside ${name}`] as const);
  const chooser = (
    <ChoiceGroup label="Tags" param="tag" chosen={tag} choices={[[undefined, "Installed"], ...choices]} />
  );
  return (
    <article class="page">
      <Header summary={summary} />
      {scope ? <Edits findings={summary.findings} /> : <TeamDetail summary={summary} budget={installed.budget} />}
      <Section title="What an agent gets" aside={others.length > 0 && chooser}>
        {tag === undefined && <LoadedText path={target} tool={params.tool} />}
        {tag !== undefined && <TagComparison target={target} inUse={inUse} tag={tag} />}
      </Section>
    </article>
  );
}
