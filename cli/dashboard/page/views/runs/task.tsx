import type { VNode } from "preact";
import type { RunDetail } from "../../../../../core/ops/runs/detail.js";
import { useApi } from "../../api.js";
import { Loaded } from "../../ui/feedback.js";
import { Section } from "../../ui/parts.js";
import { Listings } from "./parts.js";

/** Listing the files reads the whole worktree, so it is done on a refresh and not on a timer. */
export function TaskWorktree({ run: { id, repositories } }: { run: RunDetail }): VNode {
  const answer = useApi("runChanges", { id });
  return (
    <Section title="Worktree">
      <p>
        <code>{repositories[0]?.worktree}</code> on <code>{repositories[0]?.branch}</code>
      </p>
      <Loaded answer={answer}>
        {(changes) => {
          const files = changes.repositories.flatMap(({ workers }) => workers).flatMap((worker) => worker.files);
          if (files.length === 0) return <p class="muted">No file has changed yet.</p>;
          return <Listings lists={[["Changed files", files.map(({ path }) => `\`${path}\``)]]} />;
        }}
      </Loaded>
    </Section>
  );
}
