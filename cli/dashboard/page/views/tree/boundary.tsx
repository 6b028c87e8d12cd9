/** What a contract lets its agent change, and what a change must pass. */
import type { VNode } from "preact";
import type { Contract, Gate } from "../../../../../schema/generated/output/contract.js";
import { counted } from "../../ui/format.js";
import { Patterns, Section } from "../../ui/parts.js";
import { Message, Paragraph } from "../../ui/text.js";

const isApproval = ({ verificationMethod }: Gate): boolean => verificationMethod === "approval";

export function Boundary({ contract: { writeBoundary, gates } }: { contract: Contract }): VNode {
  const { allow, deny, untilFirstMerge = [], note } = writeBoundary;
  const approvals = gates.filter(isApproval);
  const conditional = new Set([...untilFirstMerge, ...approvals.flatMap(({ paths = [] }) => paths)]);
  const free = allow.filter((pattern) => !conditional.has(pattern));
  return (
    <>
      <Section title="May write">
        {free.length > 0 ? (
          <Patterns patterns={free} />
        ) : (
          <p class="muted">{allow.length > 0 ? "Only as below." : "Nothing."}</p>
        )}
        {note && <Paragraph class="muted" text={note} />}
      </Section>
      {untilFirstMerge.length > 0 && (
        <Section title="Only until its first merge">
          <Patterns patterns={untilFirstMerge} />
        </Section>
      )}
      {approvals.length > 0 && (
        <Section title="Only with approval">
          {approvals.map(({ criterion }) => (
            <Paragraph key={criterion} text={criterion} />
          ))}
        </Section>
      )}
      {allow.length > 0 && deny.length > 0 && (
        <Section title="Closed" aside={counted(deny.length, "pattern")}>
          <div class="closed-paths" tabIndex={0}>
            <Patterns patterns={deny} />
          </div>
        </Section>
      )}
    </>
  );
}

export function Checks({ gates }: { gates: readonly Gate[] }): VNode {
  return (
    <Section title="Checks">
      <ul class="card rows">
        {gates
          .filter((gate) => !isApproval(gate))
          .map(({ criterion, command }) => (
            <li key={command ?? criterion}>{command ? <code>{command}</code> : <Message text={criterion} />}</li>
          ))}
      </ul>
    </Section>
  );
}
