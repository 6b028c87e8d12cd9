import type { VNode } from "preact";
import type { FileDiff } from "../../../../../schema/generated/output/diff.js";
import type { Finding } from "../../../../../schema/generated/output.js";
import { useApi } from "../../api.js";
import { Loaded, Notice, type Tone } from "../../ui/feedback.js";
import { Badge, Section } from "../../ui/parts.js";
import { Patch } from "../../ui/text.js";

/** Findings that share a remedy share a notice. */
export function Remedies({ findings = [], tone }: { findings?: readonly Finding[]; tone: Tone }): VNode {
  return (
    <>
      {[...Map.groupBy(findings, ({ hint }) => hint)].map(([hint, alike]) => (
        <Notice key={hint} tone={tone} message={alike.map(({ message }) => message).join(", ")} hint={hint} />
      ))}
    </>
  );
}

export function Drift({ diffs, aside }: { diffs: readonly FileDiff[]; aside: string }): VNode | null {
  if (diffs.length === 0) return null;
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

/** The diff of the first edited file that the findings name. */
export function Edits({ findings = [] }: { findings?: readonly Finding[] }): VNode | null {
  const path = findings.find(({ code }) => code === "modified")?.path;
  const answer = useApi("edits", path === undefined ? undefined : { path });
  if (path === undefined) return null;
  return <Loaded answer={answer}>{({ diffs }) => <Drift diffs={diffs} aside="from the pinned text" />}</Loaded>;
}
