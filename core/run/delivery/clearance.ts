/** Holds a parcel to the sealed boundary, and gets a person's yes for what needs one. */
import type { Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { joinPath } from "../../base/paths.js";
import { count, shortCommit } from "../../base/words.js";
import { literal } from "../../git/literal.js";
import { decide, signerOf } from "../approval.js";
import { describeObjection, type Objection, type Ruling, ruleOnWork, type Span } from "../boundary.js";
import { decisionOn } from "../engine/needs.js";
import type { Shift } from "../shift.js";
import { ITSELF } from "../site.js";
import { alreadyApproved } from "./approved.js";
import { agentsNow } from "./history.js";
import { type Destination, type Parcel, withoutWork } from "./parcel.js";

export interface Consent {
  readonly approve?: boolean;
  readonly confirm?: (need: Need) => Promise<boolean>;
  readonly by?: string;
}

export const needIdOf = ({ repository }: Destination, what: string): string =>
  repository.id === ITSELF ? what : `${repository.id}-${what}`;

export function violationNeed(destination: Destination, violations: readonly Objection[]): Need {
  const reason = `${count(violations.length, "change")} outside the boundary`;
  return {
    id: needIdOf(destination, "boundary"),
    kind: "violation",
    reason,
    details: violations.map(describeObjection),
  };
}

async function isGranted({ run, env }: Shift, need: Need, { approve, confirm, by }: Consent): Promise<boolean> {
  if (decisionOn(run.record, need.id) === "approved") return true;
  if (!approve && !confirm) return false;
  const signer = await signerOf(run.home, by);
  if (approve && env.CONTEXTS_AGENT) {
    throw new ContextsError("usage", `the agent \`${env.CONTEXTS_AGENT}\` cannot approve for a person`, {
      hint: "a person runs this in a terminal, or where `CONTEXTS_AGENT` is not set",
    });
  }
  if (!approve && !(await confirm?.(need))) return false;
  decide(run, need, { answer: "approved", by: signer });
  return true;
}

/** The ruling on a span, less the approvals that have been given. */
async function ruleOnSpan(shift: Shift, parcel: Parcel, span: Span): Promise<Ruling> {
  const ruling = await ruleOnWork(shift.terms, span, await agentsNow(shift, parcel));
  if (ruling.approvals.length === 0) return ruling;
  const approved = await alreadyApproved(shift.run, parcel.fork, span);
  return { ...ruling, approvals: ruling.approvals.filter(({ path }) => !approved.has(path)) };
}

const oncePerPath = (objections: readonly Objection[]): Objection[] => [
  ...new Map(objections.map((objection) => [objection.path, objection])).values(),
];

/** The id depends on the files' contents, so a yes is for these very files. */
async function approvalNeed(parcel: Parcel, spans: readonly Span[], asked: readonly Objection[]): Promise<Need> {
  const { origin } = parcel;
  const paths = new Set(asked.map(({ path }) => joinPath(origin.prefix, path)));
  const listings = await Promise.all(spans.map(({ to }) => literal(origin, ["ls-tree", "-r", "-z", to])));
  const entries = new Set(listings.flatMap((listing) => listing.toString().split("\0")));
  const held = [...entries].filter((entry) => paths.has(entry.slice(entry.indexOf("\t") + 1)));
  return {
    id: needIdOf(parcel, `approval-${shortCommit(sha256(JSON.stringify([[...paths], held])))}`),
    kind: "approval",
    reason: `a person must allow ${count(asked.length, "change")}`,
    details: asked.map(describeObjection),
  };
}

/**
 * Judges the work, whose commits enter the base's history, and the change that the tree `merged` makes to the base.
 * The two differ where git follows a rename. This comes before the gates and any resolver, since one of the changes
 * may be to a script that they start.
 */
export async function clear(
  shift: Shift,
  parcel: Parcel,
  merged: string | undefined,
  consent: Consent,
): Promise<{ changed: readonly string[]; need?: Need }> {
  const { repository, origin: checkout, fork, onto, work } = parcel;
  const spans: Span[] = [{ repository, checkout, from: fork.from, to: work }];
  if (merged && fork.from !== onto) spans.push({ repository, checkout, from: await withoutWork(parcel), to: merged });
  const rulings = await Promise.all(spans.map((span) => ruleOnSpan(shift, parcel, span)));
  const changed = [...new Set(rulings.flatMap((ruling) => ruling.changed))];
  if (parcel.need) return { changed, need: parcel.need };
  const violations = oncePerPath(rulings.flatMap((ruling) => ruling.violations));
  if (violations.length > 0) return { changed, need: violationNeed(parcel, violations) };
  const asked = oncePerPath(rulings.flatMap((ruling) => ruling.approvals));
  if (asked.length === 0) return { changed };
  const need = await approvalNeed(parcel, spans, asked);
  return (await isGranted(shift, need, consent)) ? { changed } : { changed, need };
}
