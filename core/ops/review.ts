import path from "node:path";
import type { ReviewResult } from "../../schema/generated/output/review.js";
import { findSource } from "../authoring/find-source.js";
import { approvalsFor, listReviewChanges, ownersIn } from "../authoring/review/changes.js";
import { newFindings } from "../authoring/review/findings.js";
import { listItemChanges } from "../authoring/review/item-changes.js";
import { readSourceVersion, readVersionAt } from "../authoring/review/source-version.js";
import type { Session } from "../base/session.js";
import { hasErrors } from "../install/pipeline/findings.js";
import { openFolder } from "../sources/folder.js";
import { mergeBase, mergeHeads, refuseAmbiguousBase, requireCheckout } from "../sources/git/history.js";
import { renamesSince } from "../sources/git/log.js";

export interface ReviewOptions extends Session {
  /** The branch that the change is meant for. */
  readonly base: string;
}

/** Compares the working tree of the source that `cwd` lies in with the commit at which it left `base`. */
export async function review(options: ReviewOptions): Promise<ReviewResult> {
  const source = await findSource(options);
  const checkout = requireCheckout(source.checkout, "`review`");
  await refuseAmbiguousBase(checkout, options.base);
  const commit = await mergeBase(checkout, options.base, mergeHeads(checkout));
  const name = path.basename(source.root);
  const [base, head, renames] = await Promise.all([
    readVersionAt(checkout, commit, name),
    openFolder(source.root).then((snapshot) => readSourceVersion(snapshot, name)),
    renamesSince(checkout, commit),
  ]);
  const findings = await newFindings(base, head, renames, name);
  const changes = listReviewChanges(base, head, renames);
  const items = await listItemChanges(base.items, head.items);
  const approvals = approvalsFor(changes);
  return {
    passed: !hasErrors(findings),
    root: checkout.prefix,
    base: { ref: options.base, commit },
    changes,
    items,
    tokens: changes.reduce((sum, { tokens }) => sum + tokens, 0),
    owners: ownersIn(approvals),
    approvals,
    needsPerson:
      changes.some(({ needsPerson }) => needsPerson.length > 0) ||
      (items ?? []).some(({ needsApproval }) => needsApproval),
    findings,
  };
}
