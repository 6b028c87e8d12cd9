import path from "node:path";
import type { ReviewResult } from "../../schema/generated/output/review.js";
import { findSource } from "../author/find-source.js";
import { approvalsFor, listChanges, ownersIn } from "../author/review/changes.js";
import { readEdition } from "../author/review/edition.js";
import { newFindings } from "../author/review/findings.js";
import type { Session } from "../base/session.js";
import { mergeBase, mergeHeads, refuseAmbiguousBase, requireCheckout } from "../git/history.js";
import { renamesSince } from "../git/log.js";
import { openFolder } from "../source/folder.js";
import { folderAt } from "../source/past-folder.js";
import { hasErrors } from "./flow/findings.js";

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
  const [base, head, renames] = await Promise.all([
    folderAt(checkout, commit, checkout.prefix).then(readEdition),
    openFolder(source.root).then(readEdition),
    renamesSince(checkout, commit),
  ]);
  const findings = await newFindings(base, head, renames, path.basename(source.root));
  const changes = listChanges(base, head, renames);
  const approvals = approvalsFor(changes);
  return {
    passed: !hasErrors(findings),
    root: checkout.prefix,
    base: { ref: options.base, commit },
    changes,
    tokens: changes.reduce((sum, { tokens }) => sum + tokens, 0),
    owners: ownersIn(approvals),
    approvals,
    needsPerson: changes.some(({ needsPerson }) => needsPerson.length > 0),
    findings,
  };
}
