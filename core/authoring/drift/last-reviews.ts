/** When someone last reviewed each node that governs code. */

import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { ContextsError } from "../../base/error.js";
import type { ContextNode } from "../../contracts/context/node-set.js";
import { type DriftContext, dayOf, driftFinding } from "./context.js";
import { findDates } from "./node-dates.js";

export const DAY = 24 * 60 * 60 * 1000;

export interface LastReview {
  readonly node: ContextNode;
  readonly time: number;
  readonly by: "lastReviewed" | "history";
}

/** A day counts to its end. A day to come would silence the check, but one time zone's today is another's tomorrow. */
function reviewTime(written: string): number | undefined {
  const day = /^\d{4}-\d\d-\d\d(?!\d)/.exec(written)?.[0] ?? "";
  const start = Date.parse(day);
  // `Date.parse` reads 31 February as a day in March.
  return start <= Date.now() + DAY && dayOf(start) === day ? start + DAY - 1 : undefined;
}

/** `lastReviewed` goes before the node's last change, which may have mended no more than a typo. */
export async function findLastReviews(context: DriftContext): Promise<[LastReview[], VerifyFinding[]]> {
  const { nodeSet, lock } = context;
  const lastReviews: LastReview[] = [];
  const findings: VerifyFinding[] = [];
  const undated: ContextNode[] = [];
  for (const node of new Set(nodeSet.governors.flatMap((governor) => nodeSet.nodes.get(governor.node) ?? []))) {
    const time = reviewTime(node.lastReviewed ?? "");
    if (time === undefined) undated.push(node);
    else lastReviews.push({ node, time, by: "lastReviewed" });
    if (time !== undefined || node.lastReviewed === undefined) continue;
    const message = `\`lastReviewed\` is \`${node.lastReviewed}\`, which is no day in the past`;
    const details = { kind: "tree-wrong", code: "unreadable-value", hint: "write it as `YYYY-MM-DD`" } as const;
    findings.push(driftFinding(context, node, "lastReviewed", { ...details, message }));
  }

  for (const [name, source] of lock.sources) {
    const nodes = undated.filter((node) => node.source === name);
    if (nodes.length === 0) continue;
    try {
      const dates = await findDates(context, source);
      for (const node of nodes) {
        const time = dates.get(node.path);
        if (time !== undefined) lastReviews.push({ node, time, by: "history" });
        else throw new ContextsError("missing-ref", `git has no commit of \`${node.path}\``, { hint: "commit it" });
      }
    } catch (thrown) {
      if (!(thrown instanceof ContextsError)) throw thrown;
      const message = `cannot tell when the nodes of \`${name}\` last changed: ${thrown.message}`;
      findings.push(driftFinding(context, undefined, "", { code: "unchecked", message, hint: thrown.hint }));
    }
  }
  return [lastReviews, findings];
}
