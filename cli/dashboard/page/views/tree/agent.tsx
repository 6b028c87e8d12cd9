import type { VNode } from "preact";
import type { Contract } from "../../../../../schema/generated/output/contract.js";
import type { ApiResponse, ApiResult } from "../../api.js";
import { linkWith } from "../../location.js";
import { Loaded } from "../../ui/feedback.js";
import { counted, formatCompact, formatInteger } from "../../ui/format.js";
import { Badge, Section } from "../../ui/parts.js";
import { Paragraph } from "../../ui/text.js";
import { Boundary, Checks } from "./boundary.js";
import type { Forest } from "./forest.js";
import { NodeRow, Swatch } from "./node.js";

export function Agents({ forest, answer }: { forest: Forest; answer: ApiResponse<ApiResult<"contract">> }): VNode {
  if (answer.error?.code === "no-lock" || answer.data?.agents?.length === 0) {
    const text =
      "Each owner is an agent in a project that installs this tree. Run `contexts add` and `contexts dashboard` there to see what each reads and may write.";
    return <Paragraph class="muted" text={text} />;
  }
  return (
    <Loaded answer={answer}>
      {({ agents = [] }) => (
        <ul class="card rows agents">
          {agents.map(({ id, archetype, owners, writes }) => (
            <li key={id}>
              <Swatch forest={forest} owners={owners} />
              <a class="grow" href={linkWith({ agent: id, node: undefined })}>
                {id}
              </a>
              <span class="muted">{archetype}</span>
              <code class="clip muted">{writes.join(", ") || "reads only"}</code>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

export function AgentPanel({ forest, contract }: { forest: Forest; contract: Contract }): VNode {
  const { agentId, archetype, objective, read, mayDiscover, tag, requires, gates, limits } = contract;
  const spent = read.reduce((sum, { tokens }) => sum + tokens, 0);
  return (
    <>
      <header>
        <div class="row">
          <h1>{agentId}</h1>
          <Badge>{archetype}</Badge>
        </div>
        <Paragraph class="muted" text={objective} />
      </header>
      <dl>
        <dt>Tag</dt>
        <dd>{tag ?? <span class="muted">None</span>}</dd>
        <dt>Requires</dt>
        <dd>{requires.join(", ") || <span class="muted">Nothing</span>}</dd>
      </dl>
      <Boundary contract={contract} />
      <Checks gates={gates} />
      <Section title="Reads" aside={`${formatInteger(spent)} of ${counted(limits.tokens, "token")}`}>
        <ul class="card rows">
          {read.map(({ path, title, reason, tokens }) => {
            const entry = forest.entries.find(({ node }) => node.file === path);
            const why = `${reason} · ${formatCompact(tokens)}`;
            return entry ? (
              <NodeRow key={path} forest={forest} entry={entry} note={why} />
            ) : (
              <li key={title}>
                <Swatch forest={forest} owners={[]} />
                <span class="grow">{title}</span>
                <span class="muted">{why}</span>
              </li>
            );
          })}
        </ul>
        {mayDiscover.length > 0 && <p class="muted">It is pointed to {counted(mayDiscover.length, "other node")}.</p>}
      </Section>
    </>
  );
}
