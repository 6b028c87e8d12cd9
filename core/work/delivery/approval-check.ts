/** Checks a change set against the approved boundary, and asks a person for the approvals that it needs. */
import type { Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { joinPath } from "../../base/paths.js";
import { count, shortCommit } from "../../base/words.js";
import { git } from "../../sources/git/command.js";
import {
  type BoundaryObjection,
  type BoundaryResult,
  checkWorkBoundary,
  describeObjection,
} from "../approval/boundary-check.js";
import type { CommitRange } from "../approval/changed-scripts.js";
import { decideNeed, signerOf } from "../approval/decisions.js";
import { decisionOn } from "../execution/needs.js";
import type { RunContext } from "../execution/run-context.js";
import { PROJECT_REPO_ID } from "../workspace/workspace.js";
import { alreadyApproved } from "./already-approved.js";
import { type ChangeSet, type Destination, withoutWork } from "./change-set.js";
import { currentAgents } from "./merge-history.js";

export interface Consent {
  readonly approve?: boolean;
  readonly confirm?: (need: Need) => Promise<boolean>;
  readonly by?: string;
}

export const needIdOf = ({ repository }: Destination, what: string): string =>
  repository.id === PROJECT_REPO_ID ? what : `${repository.id}-${what}`;

export function violationNeed(destination: Destination, violations: readonly BoundaryObjection[]): Need {
  const reason = `${count(violations.length, "change")} outside the boundary`;
  const details = violations.map(describeObjection);
  return { id: needIdOf(destination, "boundary"), kind: "violation", reason, details };
}

async function isGranted({ run, env }: RunContext, need: Need, { approve, confirm, by }: Consent): Promise<boolean> {
  if (decisionOn(run.record, need.id) === "approved") return true;
  if (!approve && !confirm) return false;
  const signer = await signerOf(run.storage, by);
  if (approve && env.CONTEXTS_AGENT) {
    throw new ContextsError("usage", `the agent \`${env.CONTEXTS_AGENT}\` cannot approve for a person`, {
      hint: "a person runs this in a terminal, or where `CONTEXTS_AGENT` is not set",
    });
  }
  if (!approve && !(await confirm?.(need))) return false;
  decideNeed(run, need, { answer: "approved", by: signer });
  return true;
}

/** Checks a range against the boundary, and leaves out the approvals that have been given. */
async function checkRange(runContext: RunContext, changeSet: ChangeSet, range: CommitRange): Promise<BoundaryResult> {
  const result = await checkWorkBoundary(runContext.approvedPlan, range, await currentAgents(runContext, changeSet));
  if (result.approvals.length === 0) return result;
  const approved = await alreadyApproved(runContext.run, changeSet.fork, range);
  return { ...result, approvals: result.approvals.filter(({ path }) => !approved.has(path)) };
}

const oncePerPath = (objections: readonly BoundaryObjection[]): BoundaryObjection[] => [
  ...new Map(objections.map((objection) => [objection.path, objection])).values(),
];

/** The id depends on the files' contents, so an approval covers only those contents. */
async function approvalNeed(changeSet: ChangeSet, ranges: CommitRange[], asked: BoundaryObjection[]): Promise<Need> {
  const { origin } = changeSet;
  const paths = new Set(asked.map(({ path }) => joinPath(origin.prefix, path)));
  const listings = await Promise.all(ranges.map(({ to }) => git(origin, ["ls-tree", "-r", "-z", to]).run()));
  const entries = new Set(listings.flatMap((listing) => listing.toString().split("\0")));
  const held = [...entries].filter((entry) => paths.has(entry.slice(entry.indexOf("\t") + 1)));
  return {
    id: needIdOf(changeSet, `approval-${shortCommit(sha256(JSON.stringify([[...paths], held])))}`),
    kind: "approval",
    reason: `a person must allow ${count(asked.length, "change")}`,
    details: asked.map(describeObjection),
  };
}

/**
 * Checks the work, whose commits enter the base's history, and the change that the tree `merged` makes to the base.
 * The two differ where git follows a rename. This comes before the gates and any resolver, since one of the changes
 * may be to a script that they start.
 */
export async function checkApprovals(
  runContext: RunContext,
  changeSet: ChangeSet,
  merged: string | undefined,
  consent: Consent,
): Promise<{ changed: readonly string[]; need?: Need }> {
  const { repository, origin: checkout, fork, onto, work } = changeSet;
  const ranges: CommitRange[] = [{ repository, checkout, from: fork.from, to: work }];
  if (merged && fork.from !== onto) {
    ranges.push({ repository, checkout, from: await withoutWork(changeSet), to: merged });
  }
  const results = await Promise.all(ranges.map((range) => checkRange(runContext, changeSet, range)));
  const changed = [...new Set(results.flatMap((result) => result.changed))];
  if (changeSet.need) return { changed, need: changeSet.need };
  const violations = oncePerPath(results.flatMap((result) => result.violations));
  if (violations.length > 0) return { changed, need: violationNeed(changeSet, violations) };
  const asked = oncePerPath(results.flatMap((result) => result.approvals));
  if (asked.length === 0) return { changed };
  const need = await approvalNeed(changeSet, ranges, asked);
  return (await isGranted(runContext, need, consent)) ? { changed } : { changed, need };
}
