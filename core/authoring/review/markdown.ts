/**
 * A review as a pull request's comment. All text from the source stands in code spans, where GitHub makes no link,
 * mention, issue reference or HTML of it.
 */
import type {
  Approval,
  OfferedItemChange,
  ReviewChange,
  ReviewResult,
} from "../../../schema/generated/output/review.js";
import type { Finding } from "../../../schema/generated/output.js";
import { count, shortCommit } from "../../base/words.js";
import { itemId } from "../../formats/items/item-id.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import { spelledOut } from "../../install/trust/hidden.js";

/** GitHub takes 65,536 characters. The sections share this many bytes, which leaves room for the rest. */
const SECTIONS_BYTES = 60_000;
const MAX_CHARACTERS = 300;
const MAX_NAMES = 8;

const REASONS: Record<ReviewChange["needsPerson"][number], string> = {
  owners: "changes owners",
  member: "changes who is a member, or of what type",
  paths: "gives code to other owners",
  locked: "touches a node with `decisionLocksCode`",
  unowned: "has no known owner at the base",
};

function quote(text: string): string {
  const characters = Array.from(spelledOut(text).replaceAll(/[\s\p{Cc}]+/gu, " "));
  return codeSpan(characters.slice(0, MAX_CHARACTERS).join("") + (characters.length > MAX_CHARACTERS ? "…" : ""));
}

function names(all: readonly string[], joint = ", "): string {
  const more = all.length > MAX_NAMES ? [`${all.length - MAX_NAMES} more`] : [];
  return [...all.slice(0, MAX_NAMES).map(quote), ...more].join(joint);
}

export function tokenChange(tokens: number): string {
  return `${tokens < 0 ? "-" : "+"}${count(Math.abs(tokens), "token")}`;
}

function section(title: string, items: readonly string[], most: number): string[] {
  let bytes = 0;
  const lines = items.map((item) => `- ${item}`).filter((line) => (bytes += Buffer.byteLength(line) + 1) <= most);
  const rest = lines.length < items.length ? [`- … and ${items.length - lines.length} more; \`--json\` lists all`] : [];
  return items.length > 0 ? [`### ${title}`, [...lines, ...rest].join("\n")] : [];
}

function findingItem({ severity, path, line, message, hint }: Finding): string {
  return `**${severity}** ${quote(`${path}:${line}`)}: ${quote(message)}${hint ? `\n  - hint: ${quote(hint)}` : ""}`;
}

function personItem({ path, needsPerson, newOwners }: ReviewChange): string {
  const owners = newOwners?.length ? names(newOwners) : "nobody";
  const reasons = needsPerson.map((reason) => REASONS[reason] + (reason === "owners" ? ` to ${owners}` : ""));
  return `${quote(path)} ${reasons.join("; ")}`;
}

function approvalItem({ owners, paths }: Approval): string {
  return `${names(owners, " or ")}, for ${names(paths)}`;
}

function changeItem({ status, path, from, tokens, paths }: ReviewChange): string {
  const details = [
    tokens !== 0 && tokenChange(tokens),
    paths?.added.length && `now governs ${names(paths.added)}`,
    paths?.removed.length && `no longer governs ${names(paths.removed)}`,
  ].filter(Boolean);
  return `${status} ${from ? `${quote(from)} to ` : ""}${quote(path)}${details.length > 0 ? `: ${details.join("; ")}` : ""}`;
}

function offeredItem(change: OfferedItemChange): string {
  const { status, tag } = change;
  return `${status} ${quote(itemId(change))}${tag === undefined ? "" : ` under the tag ${quote(tag)}`}`;
}

function runningItem(change: OfferedItemChange): string {
  const { newRuns } = change;
  const what = newRuns.length > 0 ? `newly runs ${names(newRuns)}` : "its commands are the same, but not its files";
  return `${offeredItem(change)}: ${what}`;
}

export function reviewMarkdown({ base, changes, items = [], approvals, findings, tokens }: ReviewResult): string {
  const since = `since ${quote(base.ref)} (${quote(shortCommit(base.commit))})`;
  if (changes.length + items.length + findings.length === 0) return `No context changed ${since}.`;
  const errors = findings.filter(({ severity }) => severity === "error");
  const verdict = errors.length > 0 ? `**${count(errors.length, "new error")}.**` : "No new errors.";
  const sections = Object.entries({
    "New findings": [...new Set([...errors, ...findings])].map(findingItem),
    ...(items.length > 0 && { "Runs by itself": items.filter(({ needsApproval }) => needsApproval).map(runningItem) }),
    "Needs a person": changes.filter(({ needsPerson }) => needsPerson.length > 0).map(personItem),
    "Must approve": approvals.map(approvalItem),
    ...(items.length > 0 && { Items: items.map(offeredItem) }),
    Changes: changes.map(changeItem),
  });
  return [
    "## Context review",
    `${count(changes.length, "file")} changed ${since}, ${tokenChange(tokens)}. ${verdict}`,
    ...sections.flatMap(([title, lines]) => section(title, lines, SECTIONS_BYTES / sections.length)),
  ].join("\n\n");
}
