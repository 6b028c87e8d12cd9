import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { State } from "../../../../../schema/generated/output/status.js";
import { type ApiResult, useApi } from "../../api.js";
import { linkTo, type Params } from "../../location.js";
import { Empty, Loaded } from "../../ui/feedback.js";
import { matcher, setQuery } from "../../ui/filter.js";
import { counted, formatInteger } from "../../ui/format.js";
import { Badge, FilterChip, Search } from "../../ui/parts.js";
import { Message } from "../../ui/text.js";
import { STATES } from "./states.js";
import { AskUpstream, type UpstreamResponse } from "./upstream.js";

type Repo = ApiResult<"repos">["projects"][number];

const pinsOf = ({ result }: Repo): string[] => result?.sources.map((one) => `${one.name} ${one.version}`) ?? [];

type Upstream = ApiResult<"upstream">[number];

const UPSTREAM_TONES = { stale: "warn", "up to date": "good", failed: "bad", unknown: "neutral" } as const;

/** What the filter finds a repo by. */
function wordsOf(repo: Repo, upstream?: Upstream): string {
  const { path, ok, skipped, error, result } = repo;
  const behind = result?.sources.some((source) => source.behind) ? "behind" : "";
  const states = [ok ? (skipped ?? "ok") : "", error && "failed", ...Object.keys(result?.drift ?? {})];
  return [path, ...pinsOf(repo), ...states, behind, upstream?.state].join(" ");
}

/** A repo opens on what has drifted. */
function linkOf({ path: repo, result }: Repo): string {
  const target = result?.driftedTarget;
  const isItem = target === undefined && Object.keys(result?.drift ?? {}).length > 0;
  return isItem ? linkTo("items", { repo, show: "troubled" }) : linkTo("context", { repo, target });
}

function UpstreamState({ upstream }: { upstream?: Upstream }): VNode {
  return (
    <div class="row">
      {upstream && <Badge tone={UPSTREAM_TONES[upstream.state]}>{upstream.state}</Badge>}
      {upstream?.message && <Message text={upstream.message} />}
    </div>
  );
}

function Drift({ repo: { ok, result, error, skipped } }: { repo: Repo }): VNode {
  const problem = error ?? result?.errors[0];
  return (
    <div class="row">
      {ok && <Badge tone={result ? "good" : "neutral"}>{skipped ?? "ok"}</Badge>}
      {Object.entries(result?.drift ?? {}).map(([state, drifted]) => (
        <Badge key={state} tone={STATES[state as State].tone}>
          {drifted} {state}
        </Badge>
      ))}
      {problem && <Badge tone="bad">{error ? "failed" : counted(result?.errors.length ?? 0, "finding")}</Badge>}
      {problem && <Message text={problem.message} />}
    </div>
  );
}

function stepThroughRows(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const links = [...event.currentTarget.querySelectorAll<HTMLElement>("tbody a")];
  links[links.indexOf(event.target as HTMLElement) + step]?.focus();
}

function Table({ repos, params: { q = "", pin } }: { repos: readonly Repo[]; params: Params }): VNode {
  const pins = [...Map.groupBy(repos.flatMap(pinsOf), (name) => name)];
  pins.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const [answer, setAnswer] = useState<UpstreamResponse>({});
  const upstream = new Map(answer.data?.map((one) => [one.path, one]));
  const matches = matcher(q);
  const shown = repos
    .filter((repo) => matches(wordsOf(repo, upstream.get(repo.path))) && (!pin || pinsOf(repo).includes(pin)))
    .sort((a, b) => Number(a.ok) - Number(b.ok));
  const troubled = repos.filter(({ ok }) => !ok).length;
  return (
    <div class="page repos" onKeyDown={stepThroughRows}>
      <header class="row">
        <h1>{counted(repos.length, "repo")}</h1>
        <Badge tone={troubled > 0 ? "warn" : "good"}>
          {troubled > 0 ? `${formatInteger(troubled)} to look at` : "no drift"}
        </Badge>
        <Search label="Filter repos" value={q} onChange={setQuery} />
      </header>
      <AskUpstream answer={answer} onAnswer={setAnswer} />
      <nav class="row" aria-label="Versions">
        {pins.map(([name, uses]) => (
          <FilterChip key={name} param="pin" value={name} chosen={pin}>
            {name} <span class="muted">{counted(uses.length, "repo")}</span>
          </FilterChip>
        ))}
      </nav>
      <div class="card">
        <table class="table">
          <thead>
            <tr>
              <th>Repo</th>
              <th>Versions</th>
              <th class="number">Targets</th>
              <th>Drift</th>
              {answer.data && <th>Upstream</th>}
            </tr>
          </thead>
          <tbody>
            {shown.map((repo) => (
              <tr key={repo.path}>
                <td>
                  <a href={linkOf(repo)}>{repo.path}</a>
                </td>
                <td>
                  {repo.result?.sources.map((source) => (
                    <div key={source.name}>
                      <span class="muted">{source.name}</span> {source.version}
                      {source.behind && (
                        <>
                          {" "}
                          <Badge tone="warn">behind</Badge>
                        </>
                      )}
                    </div>
                  ))}
                </td>
                <td class="number">{repo.result && formatInteger(repo.result.targets)}</td>
                <td>
                  <Drift repo={repo} />
                </td>
                {answer.data && (
                  <td>
                    <UpstreamState upstream={upstream.get(repo.path)} />
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
        {shown.length === 0 && <Empty title="No repo matches" />}
      </div>
    </div>
  );
}

export function Repos({ params }: { params: Params }): VNode {
  return <Loaded answer={useApi("repos", {})}>{({ projects }) => <Table repos={projects} params={params} />}</Loaded>;
}
