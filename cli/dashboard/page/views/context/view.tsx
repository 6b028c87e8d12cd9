import type { RenderableProps, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useApi } from "../../api.js";
import { linkTo, linkWith, type Params, type ViewProps } from "../../location.js";
import { Empty, Loaded, Notice } from "../../ui/feedback.js";
import { matcher, useDebounced } from "../../ui/filter.js";
import { counted, formatInteger, percent } from "../../ui/format.js";
import { List } from "../../ui/list.js";
import { ListFilters } from "../../ui/list-filters.js";
import { Badge, Split } from "../../ui/parts.js";
import { Message } from "../../ui/text.js";
import { PathPanel, PathPicker } from "./path.js";
import { Repos } from "./repos.js";
import { SEVERITIES, STATES, versionOf } from "./states.js";
import { FilePanel, type Installed, type Row, TargetPanel } from "./target.js";

function RowLabel({ row, budget }: { row: Row; budget: number }): VNode {
  const { target, state, scope, chainBytes = 0 } = row;
  const cut = target.lastIndexOf("/") + 1;
  return (
    <>
      <span class="path grow" title={target}>
        <span class="clip muted">{target.slice(0, cut)}</span>
        <span class="clip">{target.slice(cut)}</span>
        {target === "." && <span class="muted"> project root</span>}
      </span>
      {scope && <Badge tone="accent">{scope}</Badge>}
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
  const { targets, files, sources, budget } = installed;
  const { q = "", show } = params;
  const rows = useMemo(
    (): Row[] => [
      ...targets,
      ...files.map((file) => ({ target: file.path, state: file.code, scope: file.scope, findings: [file] })),
    ],
    [installed],
  );
  const troubled = rows.filter(({ state, chainBytes = 0 }) => state !== "ok" || chainBytes > budget.bytes);
  const shown = useMemo(() => {
    const matches = matcher(q);
    return (show ? troubled : rows).filter(({ target, state, tag = "" }) => matches(`${target} ${state} ${tag}`));
  }, [installed, q, show]);
  const named = params.target ?? shown[0]?.target;
  const settled = useDebounced(named);
  const scope = params.target === undefined ? shown[0]?.scope : params.scope;
  function find(name?: string): Row | undefined {
    const alike = rows.filter(({ target }) => target === name);
    return alike.find((row) => row.scope === scope) ?? alike[0];
  }
  const open = find(settled);
  const summary = targets.find((one) => one === open);
  const hasErrors = installed.findings.some(({ severity }) => severity === "error");
  const allClear = hasErrors ? "No target needs attention" : "No drift, and all within budget";
  const side = (
    <>
      <ListFilters label="Filter targets" query={q} show={show} all={rows.length} troubled={troubled.length} />
      {shown.length === 0 && <Empty title={q ? "No target matches" : allClear} />}
      {shown.length > 0 && (
        <List
          label="Targets"
          items={shown}
          chosen={find(named)}
          linkOf={(row) => linkWith({ target: row.target, scope: row.scope })}
        >
          {(row) => <RowLabel row={row} budget={budget.bytes} />}
        </List>
      )}
      <div class="toolbar">
        <PathPicker path={open ? undefined : params.target} />
      </div>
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
        {summary && <TargetPanel key={summary.target} summary={summary} installed={installed} params={params} />}
        {open && !summary && <FilePanel file={open} />}
        {!open && settled !== undefined && <PathPanel path={settled} tool={params.tool} />}
      </Split>
    </>
  );
}

/** Tools still load hand-written text where nothing is installed. */
function NoTargets({ params, children }: RenderableProps<{ params: Params }>): VNode {
  const side = (
    <>
      <div class="toolbar">
        <PathPicker path={params.target} />
      </div>
      {children}
    </>
  );
  return (
    <Split side={side} back={params.target && linkWith({ target: undefined })}>
      <PathPanel path={params.target ?? "."} tool={params.tool} />
    </Split>
  );
}

function Project({ params }: { params: Params }): VNode {
  const answer = useApi("context", {});
  if (answer.error?.code === "no-lock") {
    return (
      <NoTargets params={params}>
        <Empty title="No context is installed here" command={/`(.*?)`/.exec(answer.error.hint ?? "")?.[1]}>
          In a tree repo, see <a href={linkTo("tree")}>the tree</a>.
        </Empty>
      </NoTargets>
    );
  }
  return (
    <Loaded answer={answer}>
      {(installed) =>
        installed.targets.length > 0 ? (
          <Targets installed={installed} params={params} />
        ) : (
          <>
            <Findings findings={installed.findings} />
            <NoTargets params={params}>
              {installed.items.length > 0 ? (
                <Empty title={`${counted(installed.items.length, "item")}, and no instructions`} />
              ) : (
                <Empty title="No folder gets context" command="contexts doctor" />
              )}
            </NoTargets>
          </>
        )
      }
    </Loaded>
  );
}

export function ContextView({ params, about }: ViewProps): VNode {
  return about.recursive && params.repo === undefined ? <Repos params={params} /> : <Project params={params} />;
}
