/**
 * Puts the nodes' lines among the hand-written ones so that both count. Our block goes early, where narrower
 * hand-written lines still win. If one of those would take a node from its owners, a second block after it takes
 * just that back.
 */

import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { chainTo } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { sampleOf } from "../../formats/codeowners/pattern.js";
import {
  createRuleMatcher,
  type OwnerRule,
  parseLine,
  parseRules,
  type RuleMatcher,
  sameOwners,
} from "../../formats/codeowners/rules.js";
import { type CodeownersEntry, formatCodeownersBlock, offsetAfter, withoutBlocks, withoutFirstTree } from "./blocks.js";
import type { OwnedPath } from "./owned-paths.js";

/** GitHub loads no part of a file of 3 MB. */
const MAX_BYTES = 3_000_000;
const CATCH_ALL = /^(?:\*|\/?\*\*(?:\/\*)?)$/;
const MAIN_REMARK = "Written from the nodes' `owners` by `contexts codeowners`. Add your own lines below this block.";
const RECLAIM_REMARK = "A line above would give these to others than the nodes' `owners`.";

/** The paths that go to the wrong people, by the rule that decides so. */
function findLost(ownedPaths: readonly OwnedPath[], decide: RuleMatcher): Map<OwnerRule, OwnedPath[]> {
  const lost = new Map<OwnerRule, OwnedPath[]>();
  for (const ownedPath of ownedPaths) {
    const rule = decide(ownedPath.file);
    if (rule && !sameOwners(rule.owners, ownedPath.owners)) append(lost, rule, ownedPath);
  }
  return lost;
}

/** A folder that is taken back would cover the paths inside it, so those are repeated after it. */
function reclaimEntries(ownedPaths: readonly OwnedPath[], lost: ReadonlySet<OwnedPath>): CodeownersEntry[] {
  const covered = new Set<string>();
  return ownedPaths.flatMap((ownedPath) => {
    const { pattern, reclaim, scope, owners } = ownedPath;
    const isCovered = chainTo(scope).some((above) => covered.has(above));
    if (lost.has(ownedPath) && reclaim === pattern) covered.add(scope);
    if (lost.has(ownedPath)) return { pattern: reclaim, owners };
    return isCovered && pattern ? { pattern, owners } : [];
  });
}

function checkResult(path: string, text: string, lost: readonly OwnedPath[]): void {
  if (Buffer.byteLength(text) >= MAX_BYTES) {
    throw new ContextsError("too-large", `\`${path}\` would reach 3 MB, and GitHub would ignore all of it`, {
      hint: "name owners on folders and let the nodes below inherit them, or drop hand-written lines that match nodes",
    });
  }
  if (lost.length === 0) return;
  const message = `no CODEOWNERS line can single out ${quoteAll(lost.map(({ name }) => name))}`;
  throw new ContextsError("invalid-source", message, {
    hint: "CODEOWNERS cannot spell `#`; rename the file or folder that has one",
  });
}

/** Hand-written lines that GitHub skips, or that one of ours leaves without effect. */
function idleLineFindings(
  path: string,
  lines: readonly string[],
  isOurs: readonly boolean[],
  decide: RuleMatcher,
): Finding[] {
  return lines.flatMap((text, index): Finding[] => {
    const rule = isOurs[index] ? "blank" : parseLine(text, index);
    const place = { severity: "warning", path, line: index + 1 } as const;
    if (rule === "blank") return [];
    if (rule === "invalid") {
      const hint = "write a pattern without `!` or `[ ]`, then owners such as `@handle` or `@org/team`";
      return [{ code: "invalid-line", ...place, message: "GitHub skips this line", hint }];
    }
    const winner = decide(sampleOf(rule.pattern));
    if (!winner || !isOurs[winner.index] || sameOwners(winner.owners, rule.owners)) return [];
    const message = `\`${rule.written}\` gives way to the generated \`${winner.written}\` below it`;
    const hint = "name its owners in a node, or move a narrower line below the block";
    return [{ code: "shadowed-line", ...place, message, hint }];
  });
}

function takeOver(path: string, lines: readonly string[]): { lines: readonly string[]; findings: Finding[] } {
  const kept = withoutFirstTree(lines);
  if (!kept) return { lines, findings: [] };
  const message = `the lines that first-tree generated in \`${path}\` are replaced`;
  const hint = "remove any workflow that runs first-tree's generator, which would overwrite the file";
  return { lines: kept, findings: [{ code: "taken-over", severity: "note", path, message, hint }] };
}

/** `folder` is where the tree or project lies in the repo. `ownedPaths` come broadest first. */
export function generateCodeowners(
  { path, text: before }: { path: string; text: string },
  folder: string,
  ownedPaths: readonly OwnedPath[],
): { text: string; findings: Finding[] } {
  const found = takeOver(path, before === "" ? [] : before.replace(/\r?\n$/, "").split(/\r?\n/));
  const [byHand, blockAt] = withoutBlocks(path, found.lines, folder);
  const lines = [...byHand];
  const isOurs = byHand.map(() => false);
  function insert(at: number, block: readonly string[]): void {
    for (const line of [...block, ...lines.splice(at)]) lines.push(line);
    for (const flag of [...block.map(() => true), ...isOurs.splice(at)]) isOurs.push(flag);
  }

  const catchAll = parseRules(byHand).findLast(({ written }) => CATCH_ALL.test(written));
  const entries = ownedPaths.flatMap(({ pattern, owners }) => (pattern ? { pattern, owners } : []));
  insert(Math.max(blockAt, offsetAfter(byHand, catchAll)), formatCodeownersBlock(folder, MAIN_REMARK, entries));

  let decide = createRuleMatcher(parseRules(lines));
  const lost = [...findLost(ownedPaths, decide)].sort(([a], [b]) => a.index - b.index);
  if (lost.length > 0) {
    const reclaimed = reclaimEntries(ownedPaths, new Set(lost.flatMap(([, taken]) => taken)));
    insert(offsetAfter(lines, lost.at(-1)?.[0]), formatCodeownersBlock(folder, RECLAIM_REMARK, reclaimed));
    decide = createRuleMatcher(parseRules(lines));
  }
  const text = lines.map((line) => line + (before.includes("\r\n") ? "\r\n" : "\n")).join("");
  checkResult(path, text, lost.length > 0 ? [...findLost(ownedPaths, decide).values()].flat() : []);

  const overruled = lost.flatMap(([{ index, written }, taken]): Finding[] => {
    const names = quoteAll(new Set(taken.map(({ name }) => name)), 3);
    const message = `\`${written}\` does not count for ${names}, where the nodes name other owners`;
    const hint = "name its owners in those nodes, or narrow the line";
    return isOurs[index] ? [] : [{ code: "overruled-line", severity: "warning", path, line: index + 1, message, hint }];
  });
  const idle = idleLineFindings(path, lines, isOurs, decide).filter(
    ({ line }) => !overruled.some((other) => other.line === line),
  );
  return { text, findings: [...found.findings, ...overruled, ...idle] };
}
