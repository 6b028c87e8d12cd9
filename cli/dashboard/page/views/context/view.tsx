import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useApi } from "../../api.js";
import { linkTo, linkWith, type Params, type ViewProps } from "../../location.js";
import { Empty, Loaded, Notice } from "../../ui/feedback.js";
import { matcher, setQuery, useDebounced } from "../../ui/filter.js";
import { counted, formatInteger, percent } from "../../ui/format.js";
import { List } from "../../ui/list.js";
import { Badge, ChoiceGroup, Search, Split } from "../../ui/parts.js";
import { Message } from "../../ui/text.js";
import { Repos } from "./repos.js";
import { SEVERITIES, STATES, versionOf } from "./states.js";
import { type Installed, type Summary, TargetPanel } from "./target.js";

function Row({ summary: { target, state, chainBytes }, budget }: { summary: Summary; budget: number }): VNode {
  const cut = target.lastIndexOf("/") + 1;
  return (
    <>
      <span class="path grow" title={target}>
        <span class="clip muted">{target.slice(0, cut)}</span>
        <span class="clip">{target.slice(cut)}</span>
        {target === "." && <span class="muted"> project root</span>}
      </span>
      {state !== "ok" && <Badge tone={STATES[state].tone}>{state}</Badge>}
      {state === "ok" && chainBytes > budget && <Badge tone="bad">over budget</Badge>}
      <span
        class={`meter ${chainBytes > budget ? "bad" : "neutral"}`}
        title={`${formatInteger(chainBytes)} of ${formatInteger(budget)} bytes`}
      >
        <span style={{ width: percent(chainBytes, budget) }} />
      </span>
    </>
  );
}

function Findings({ findings }: Pick<Installed, "findings">): VNode | null {
  const worst = findings.find(({ severity }) => severity === "error") ?? findings[0];
  if (!worst) return null;
  return (
    <details class={`findings ${SEVERITIES[worst.severity]}`}>
      <summary class="clip">
        <b>{counted(findings.length, "finding")}</b> <Message text={worst.message} />
      </summary>
      {findings.map(({ severity, message, hint }) => (
        <Notice key={message} tone={SEVERITIES[severity]} message={message} hint={hint} />
      ))}
    </details>
  );
}

function Targets({ installed, params }: { installed: Installed; params: Params }): VNode {
  const { targets, sources, budget } = installed;
  const { q = "", show } = params;
  const troubled = targets.filter(({ state, chainBytes }) => state !== "ok" || chainBytes > budget.bytes);
  const shown = useMemo(() => {
    const matches = matcher(q);
    return (show ? troubled : targets).filter(({ target, state, tag }) => matches(`${target} ${state} ${tag}`));
  }, [installed, q, show]);
  const named = params.target ?? shown[0]?.target;
  const settled = useDebounced(named);
  const find = (name?: string): Summary | undefined => targets.find(({ target }) => target === name);
  const open = find(settled);
  const hasErrors = installed.findings.some(({ severity }) => severity === "error");
  const allClear = hasErrors ? "No target needs attention" : "No drift, and all within budget";
  const side = (
    <>
      <div class="toolbar">
        <Search label="Filter targets" value={q} onChange={setQuery} />
      </div>
      <ChoiceGroup
        label="Show"
        param="show"
        chosen={show}
        choices={[
          [undefined, `All ${formatInteger(targets.length)}`],
          ["troubled", `Need attention ${formatInteger(troubled.length)}`],
        ]}
      />
      {shown.length === 0 && <Empty title={q ? "No target matches" : allClear} />}
      {shown.length > 0 && (
        <List label="Targets" items={shown} chosen={find(named)} linkOf={({ target }) => linkWith({ target })}>
          {(summary) => <Row summary={summary} budget={budget.bytes} />}
        </List>
      )}
      <ul class="sources" aria-label="Sources">
        {sources.map((source) => (
          <li key={source.name} title={source.url}>
            <span class="clip grow">
              {source.name} <span class="muted">{source.inherited ? "inherited" : source.wanted}</span>
            </span>
            <code>{versionOf(source)}</code>
          </li>
        ))}
      </ul>
    </>
  );
  return (
    <>
      <Findings findings={installed.findings} />
      <Split side={side} back={params.target && linkWith({ target: undefined })}>
        {open && <TargetPanel key={open.target} summary={open} installed={installed} tag={params.tag} />}
        {!open && settled !== undefined && (
          <Empty title={`${settled} is not a target`}>Choose one from the list.</Empty>
        )}
      </Split>
    </>
  );
}

function NoTargets({ installed: { items, findings } }: { installed: Installed }): VNode {
  return (
    <>
      <Findings findings={findings} />
      {items.length > 0 ? (
        <Empty title={`${counted(items.length, "item")}, and no instructions`} command="contexts list">
          This page shows instructions. Skills and other items are listed in the terminal.
        </Empty>
      ) : (
        <Empty title="No folder gets context" command="contexts doctor">
          The lock's sources map no folder that this project has.
        </Empty>
      )}
    </>
  );
}

function Project({ params }: { params: Params }): VNode {
  const answer = useApi("targets", {});
  if (answer.error?.code === "no-lock") {
    const command = /`(.*?)`/.exec(answer.error.hint ?? "")?.[1];
    return (
      <Empty title="No context is installed here" command={command}>
        Once a source is installed, this page shows what agents read in each folder. In a tree repo, see{" "}
        <a href={linkTo("tree")}>the tree</a>.
      </Empty>
    );
  }
  return (
    <Loaded answer={answer}>
      {(installed) =>
        installed.targets.length > 0 ? (
          <Targets installed={installed} params={params} />
        ) : (
          <NoTargets installed={installed} />
        )
      }
    </Loaded>
  );
}

export function ContextView({ params, about }: ViewProps): VNode {
  return about.recursive && params.repo === undefined ? <Repos params={params} /> : <Project params={params} />;
}
