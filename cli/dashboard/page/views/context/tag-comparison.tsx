import { diffLines } from "diff";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type ApiResult, useApi } from "../../api.js";
import { Loaded } from "../../ui/feedback.js";
import { Text } from "../../ui/text.js";

interface Hunk {
  left: string;
  right: string;
}

/** Texts so unlike that comparing them takes longer are shown whole. */
const DIFF_TIMEOUT_MS = 300;

/** The two texts, cut where they begin and cease to differ, so that what they share stays level. */
function align(left: string, right: string): Hunk[] {
  const changes = diffLines(left, right, { timeout: DIFF_TIMEOUT_MS });
  if (!changes) return [{ left, right }];
  const hunks: Hunk[] = [];
  for (const { value, added, removed } of changes) {
    const last = hunks.at(-1);
    if (added && last?.right === "") last.right = value;
    else hunks.push({ left: added ? "" : value, right: removed ? "" : value });
  }
  return hunks;
}

function Comparison({ pinned, tagged, inUse, tag }: ApiResult<"tag"> & { inUse: string; tag: string }): VNode {
  const hunks = useMemo(() => align(pinned, tagged ?? ""), [pinned, tagged]);
  const remark = tagged === undefined ? "no context here" : tagged === pinned && "the same text";
  return (
    <div class="card comparison">
      <header>
        <b>{inUse}</b> <span class="muted">in use</span>
      </header>
      <header>
        <b>{tag}</b> <span class="muted">{remark}</span>
      </header>
      {hunks.flatMap(({ left, right }, index) => {
        const [Left, Right] = left === right ? (["div", "div"] as const) : (["del", "ins"] as const);
        return [
          <Left key={`left ${index}`}>{left && <Text text={left} />}</Left>,
          <Right key={`right ${index}`}>{right && <Text text={right} />}</Right>,
        ];
      })}
    </div>
  );
}

export function TagComparison({ target, inUse, tag }: { target: string; inUse: string; tag: string }): VNode {
  return (
    <Loaded answer={useApi("tag", { target, tag })}>
      {(texts) => <Comparison {...texts} inUse={inUse} tag={tag} />}
    </Loaded>
  );
}
