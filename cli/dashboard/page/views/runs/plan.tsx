/** Everything that an approval covers, and the buttons that give it. */
import type { VNode } from "preact";
import { count, quoteAll, shortCommit } from "../../../../../core/base/words.js";
import type { RunDetail } from "../../../../../core/ops/runs/detail.js";
import { post } from "../../api.js";
import { Notice } from "../../ui/feedback.js";
import { Patterns, Section } from "../../ui/parts.js";
import { Paragraph, TextCard } from "../../ui/text.js";
import { Decision } from "./decision.js";
import { briefListings, GateRow, Listings, Table } from "./parts.js";

interface Props {
  readonly run: RunDetail;
}

export function PlanDetails({ run }: Props): VNode {
  const { spec, origin, brief, commands } = run;
  const lists = briefListings(run);
  return (
    <>
      <Section title="Spec" aside={origin}>
        <TextCard text={spec} />
        {lists.length > 0 && (
          <Listings lists={brief && !spec.includes(brief.goal) ? [["Goal", [brief.goal]], ...lists] : lists} />
        )}
      </Section>
      <Section title="Commands that may run" aside="With your rights, and no sandbox">
        {commands.length === 0 ? (
          <p class="muted">None but the agents themselves.</p>
        ) : (
          <Table name="commands">
            {commands.map(({ use, name, command }) => (
              <tr key={`${use} ${name}`}>
                <td>
                  <span class="muted">{use}</span> {name}
                </td>
                <td>
                  <code>{command}</code>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Section>
    </>
  );
}

export function Boundaries({ run: { workers } }: Props): VNode {
  return (
    <Section title="Boundaries" aside="Work with a change outside its boundary is not merged">
      <Table name="boundaries" texts={["Worker", "May write"]}>
        {workers.map(({ id, archetype, units, objective, contract }) => {
          const { allow, deny } = contract.writeBoundary;
          return (
            <tr key={id}>
              <td>
                <code>{id}</code>{" "}
                <span class="muted">
                  {archetype} of {units.join(", ")}
                </span>
                {objective && <Paragraph text={objective} />}
              </td>
              <td>
                {allow.length > 0 ? <Patterns class="globs" patterns={allow} /> : <span class="muted">Nothing</span>}
                {allow.length > 0 && deny.length > 0 && (
                  <details class="muted">
                    <summary>except {count(deny.length, "pattern")}</summary>
                    <Patterns class="globs" patterns={deny} />
                  </details>
                )}
              </td>
            </tr>
          );
        })}
      </Table>
    </Section>
  );
}

export function Gates({ run: { gates } }: Props): VNode | null {
  if (gates.length === 0) return null;
  return (
    <Section title="Gates">
      <div class="card entries">
        {gates.map((gate) => (
          <GateRow key={gate.id} gate={gate} />
        ))}
      </div>
    </Section>
  );
}

/** If the plan changes while it is open, the reader must read it again before approving it. */
export function PlanApproval({ run, isRead, onRead }: Props & { isRead: boolean; onRead: () => void }): VNode {
  const { id, hash, commands, workers, unverified, planFile } = run;
  function readAgain({ currentTarget }: MouseEvent): void {
    (currentTarget as HTMLElement).closest("article")?.scrollIntoView();
    onRead();
  }
  return (
    <footer class="approval">
      {unverified.length > 0 && (
        <Notice
          tone="bad"
          message={`Nothing verifies ${quoteAll(unverified)}, so the plan cannot be approved`}
          hint={`Give each a gate in \`${planFile}\``}
        />
      )}
      {isRead ? (
        <Decision
          yes="Approve plan"
          cannotApprove={unverified.length > 0}
          send={(deny) => post("sign", { id, hash, deny })}
        >
          <span class="grow muted">
            Plan <code>{shortCommit(hash)}</code>: {count(workers.length, "worker")},{" "}
            {count(commands.length, "command")}. Approval starts nothing.
          </span>
        </Decision>
      ) : (
        <div class="row" role="alert">
          <button type="button" class="button" onClick={readAgain}>
            Read it again
          </button>
          <strong>The plan changed while it was open.</strong>
        </div>
      )}
    </footer>
  );
}
