import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useApi } from "../../api.js";
import { linkWith, navigate, type Params, type ViewProps } from "../../location.js";
import { Empty, Failed, Loaded } from "../../ui/feedback.js";
import { matcher, setQuery, useDebounced } from "../../ui/filter.js";
import { counted, formatCompact, formatInteger } from "../../ui/format.js";
import { List } from "../../ui/list.js";
import { Badge, FilterChip, Search, Section } from "../../ui/parts.js";
import { Found } from "../../ui/text.js";
import { AgentPanel, Agents } from "./agent.js";
import { branchesTo, buildForest, type Forest, idOf, type MapNode, ownerKey, type TreeItem } from "./forest.js";
import { TreeMap } from "./map.js";
import { NodePanel, Swatch } from "./node.js";

const TYPING_MS = 250;

function Legend({ forest, chosen }: { forest: Forest; chosen: string | undefined }): VNode {
  const owners = [...forest.owners];
  const others = owners.filter(([, { hue }]) => hue === undefined);
  return (
    <nav class="row legend" aria-label="Owners">
      {owners
        .filter(([key, { hue }]) => hue !== undefined || key === chosen)
        .map(([key, { name, nodes }]) => (
          <FilterChip key={key} param="owner" value={key} chosen={chosen}>
            <Swatch forest={forest} owners={[name]} />
            {name} <span class="muted">{formatInteger(nodes)}</span>
          </FilterChip>
        ))}
      {others.length > 0 && (
        <label class="chip">
          <Swatch forest={forest} owners={[]} />
          <select
            aria-label="Other owners"
            value={others.some(([key]) => key === chosen) ? chosen : ""}
            onChange={({ currentTarget }) => navigate(linkWith({ owner: currentTarget.value || undefined }))}
          >
            <option value="">{counted(others.length, "other")}</option>
            {others.map(([key, { name }]) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
    </nav>
  );
}

/** Nodes whose names match come at once; those whose text does follow when the server has searched. */
function useSearch(forest: Forest, query: string): { found?: TreeItem[]; isSearching: boolean; error?: VNode } {
  const settled = useDebounced(query, TYPING_MS);
  const { data, error } = useApi("search", settled ? { query: settled } : undefined);
  const inText = settled === query ? data?.matches : undefined;
  const found = useMemo(() => {
    if (query === "") return undefined;
    const matches = matcher(query);
    const byName = forest.entries.filter(({ node }) =>
      matches([node.title, node.path, node.description, ...node.owners].join(" ")),
    );
    const byText = inText?.flatMap(({ source, path }) => forest.byId.get(idOf(source, path)) ?? []) ?? [];
    return [...new Set([...byName, ...byText])];
  }, [forest, query, inText]);
  return { found, isSearching: query !== "" && !inText && !error, error: error && <Failed error={error} /> };
}

function Explorer({ nodes, params }: { nodes: readonly MapNode[]; params: Params }): VNode {
  const { q = "", owner, agent } = params;
  const forest = useMemo(() => buildForest(nodes), [nodes]);
  const { found, isSearching, error } = useSearch(forest, q.trim());
  const allAgents = useApi("contract", {});
  const selected = useApi("contract", agent === undefined ? undefined : { agent });
  const reading = selected.data?.contract && new Set(selected.data.contract.read.map(({ path }) => path));
  const shown = (found ?? forest.entries).filter(
    ({ node }) =>
      (owner === undefined || node.owners.map(ownerKey).includes(owner)) && (reading?.has(node.file) ?? true),
  );
  const isFiltered = found !== undefined || owner !== undefined || reading !== undefined;
  // Rules of CODEOWNERS share their text, so a sum would count it many times.
  const hasRules = nodes.some(({ source, file }) => source === file);
  const chosen = forest.byId.get(params.node ?? "");
  const zoomed = forest.byId.get(params.in ?? "") ?? forest.root;
  // The map backs out as far as it must to hold the chosen node.
  const top = branchesTo(zoomed).findLast((branch) => !chosen || branchesTo(chosen).includes(branch)) ?? forest.root;
  return (
    <div class={`explorer ${isFiltered ? "filtered" : ""}`}>
      <div class="side">
        <div class="toolbar">
          <Search label="Search nodes" value={q} onChange={setQuery} />
        </div>
        {(agent !== undefined || owner !== undefined) && (
          <nav class="row limits" aria-label="Filters">
            {agent !== undefined && (
              <FilterChip param="agent" value={agent} chosen={agent}>
                Only what {agent} reads ×
              </FilterChip>
            )}
            {owner !== undefined && (
              <FilterChip param="owner" value={owner} chosen={owner}>
                Only what {owner} owns ×
              </FilterChip>
            )}
          </nav>
        )}
        {error}
        <List label="Nodes" items={shown} chosen={chosen} rowHeight={28} linkOf={({ id }) => linkWith({ node: id })}>
          {({ title, node, depth, children }) => (
            <>
              <span style={{ marginLeft: `${isFiltered ? -8 : Math.min(depth, 8) * 12 - 8}px` }} />
              <Swatch forest={forest} owners={node.owners} />
              <span class={`clip grow ${children.length > 0 ? "folder" : ""}`}>
                <Found text={title} words={q.split(/\s+/)} />
              </span>
              {node.faults && <Badge tone="warn">{counted(node.faults.length, "fault")}</Badge>}
              <span class="number muted">{formatCompact(node.tokens)}</span>
            </>
          )}
        </List>
        <output class="muted">
          {isFiltered && `${formatInteger(shown.length)} of `}
          {counted(nodes.length, "node")}
          {found &&
            found.length > shown.length &&
            `, and ${formatInteger(found.length - shown.length)} more outside the filter`}
          {isSearching && ", searching their text…"}
        </output>
      </div>
      <div class="map-pane">
        <nav class="trail" aria-label="Zoom">
          {branchesTo(top).map((branch) => (
            <a key={branch.id} class="clip" href={linkWith({ in: branch.id })} aria-current={branch === top}>
              {branch.title}
            </a>
          ))}
          {!hasRules && <span class="muted number grow">{formatCompact(top.tokens)} tokens</span>}
        </nav>
        <TreeMap forest={forest} top={top} chosen={chosen} matches={isFiltered ? shown : undefined} />
        <Legend forest={forest} chosen={owner} />
      </div>
      <aside key={chosen?.id ?? agent} class="inspector" aria-label="Details">
        {(chosen || agent !== undefined) && (
          <a class="up" href={linkWith(chosen ? { node: undefined } : { agent: undefined })}>
            ← {(chosen && agent) || "Agents"}
          </a>
        )}
        {chosen && <NodePanel forest={forest} entry={chosen} query={q.trim()} />}
        {!chosen && agent !== undefined && (
          <Loaded answer={selected}>
            {({ contract }) => contract && <AgentPanel forest={forest} contract={contract} />}
          </Loaded>
        )}
        {!chosen && agent === undefined && (
          <Section title="Agents" aside="and where they may write">
            <Agents forest={forest} answer={allAgents} />
          </Section>
        )}
      </aside>
    </div>
  );
}

export function TreeView({ params, about }: ViewProps): VNode {
  const answer = useApi("tree", {});
  if (answer.error?.code !== "no-lock" && answer.data?.nodes.length !== 0) {
    return <Loaded answer={answer}>{({ nodes }) => <Explorer nodes={nodes} params={params} />}</Loaded>;
  }
  return about.recursive && params.repo === undefined ? (
    <Empty title="No repo is open">
      Open one from <a href="#/context">the table of repos</a> to see its tree.
    </Empty>
  ) : (
    <Empty title="There is no tree here" command="contexts init">
      A tree is a folder of <code>NODE.md</code> files, each with an owner. Install one with <code>contexts add</code>,
      or start your own.
    </Empty>
  );
}
