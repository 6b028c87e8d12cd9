import { count, quoteAll, shortCommit } from "../../core/base/words.js";
import type { Approval, CheckResult, Violation } from "../../schema/generated/output/check.js";
import { hintLines } from "./errors.js";
import { paint } from "./terminal.js";

const IGNORED_HINT =
  "only the base's `.gitignore` files count. Delete what a tool left behind, or have it ignored there";

const oneLine = (text: string): string => text.replaceAll("\n", "\\n");

const ask = (owners: readonly string[]): string => (owners.length > 0 ? ` (ask ${quoteAll(owners)})` : "");

function violationLine({ path, file, reason, owners, ignored }: Violation, agent: string): string {
  const others = owners.filter((owner) => owner.toLowerCase() !== agent.toLowerCase());
  const subject = `\`${path}\`${file ? `, a link to \`${file}\`,` : ""}${ignored ? ", which `git status` hides," : ""}`;
  return oneLine(`${paint("red", "violation")}: ${subject} ${reason}${ask(others)}`);
}

function approvalLine({ path, nodes, owners, reason }: Approval): string {
  const reasons = [reason ?? [], nodes.length > 0 ? `is locked by ${quoteAll(nodes)}` : []].flat();
  return oneLine(`${paint("yellow", "approval")}: \`${path}\` ${reasons.join(", and ")}${ask(owners)}`);
}

function summary({ agent, base, scope, changed, violations }: CheckResult): string {
  const from = `\`${base.ref}\` (${shortCommit(base.commit)})`;
  const work = {
    staged: count(changed.length, "staged change"),
    uncommitted: `${count(changed.length, "uncommitted change")}, with no commits since ${from}`,
    branch: `${count(changed.length, "change")} since ${from}`,
  }[scope];
  return `${violations.length > 0 ? count(violations.length, "violation") : "No violations"} by \`${agent}\` in ${work}`;
}

export function checkResultLines(result: CheckResult): string[] {
  const { agent, violations, approvals } = result;
  return [
    ...violations.map((violation) => violationLine(violation, agent)),
    ...(violations.some(({ ignored }) => ignored) ? hintLines(IGNORED_HINT) : []),
    ...approvals.map(approvalLine),
    summary(result),
  ];
}
