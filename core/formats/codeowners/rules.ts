/** A CODEOWNERS file as GitHub reads it. */
import { chainTo } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { anchorOf, matcherFor, type Pattern, parsePattern } from "./pattern.js";

export interface OwnerRule {
  /** Counted from 0. */
  readonly index: number;
  readonly written: string;
  readonly pattern: Pattern;
  /** Without `@`. With none, anyone may approve. */
  readonly owners: readonly string[];
  /** On GitLab. An optional section asks for no approval. */
  readonly section?: { readonly name: string; readonly optional: boolean };
  /** On GitLab, it takes its files out of the section, whatever rules follow. */
  readonly excludes?: true;
}

export interface ParsedRules {
  readonly rules: readonly OwnerRule[];
  /** The indexes of the lines that are skipped. */
  readonly invalid: readonly number[];
}

const OWNER = /^(?:@[a-z\d][\w-]*(?:\/[\w.-]+)?|[\w.%+'-]+@[a-z\d-]+(?:\.[a-z\d-]+)+)$/i;

export function mention(owner: string): string {
  return owner.includes("@") ? owner : `@${owner}`;
}

/** A user, a team or an email address. Any other word makes GitHub skip the whole line. */
export function canOwnCode(owner: string): boolean {
  return OWNER.test(mention(owner));
}

/** The same for lists that differ only in order, repeats and letter case. */
export function ownersKey(owners: readonly string[]): string {
  return [...new Set(owners.map((owner) => owner.toLowerCase()))].sort().join(",");
}

export function sameOwners(a: readonly string[], b: readonly string[]): boolean {
  return ownersKey(a) === ownersKey(b);
}

/** `invalid` is a line that GitHub skips. */
export function parseLine(line: string, index: number): OwnerRule | "blank" | "invalid" {
  const words: string[] = line.match(/(?:\\.?|[^ \t\r\\])+/gs) ?? [];
  const comment = words.findIndex((word) => word.startsWith("#"));
  const [written, ...owners] = comment < 0 ? words : words.slice(0, comment);
  if (written === undefined) return "blank";
  const pattern = parsePattern(written);
  if (!pattern || !owners.every((owner) => OWNER.test(owner))) return "invalid";
  return { index, written, pattern, owners: owners.map((owner) => owner.replace(/^@/, "")) };
}

export function parseRules(lines: readonly string[]): OwnerRule[] {
  return lines.map(parseLine).filter((rule) => typeof rule !== "string");
}

export type RuleMatcher = (file: string) => OwnerRule | undefined;

/** The last rule that matches a file decides. Rules are kept by folder, so that a file meets few of them. */
export function createRuleMatcher(rules: readonly OwnerRule[]): RuleMatcher {
  const byAnchor = new Map<string, OwnerRule[]>();
  for (const rule of rules) append(byAnchor, anchorOf(rule.pattern), rule);
  return (file) => {
    const matches = matcherFor(file);
    const found = chainTo(file).flatMap(
      (path) => byAnchor.get(path)?.findLast(({ pattern }) => matches(pattern)) ?? [],
    );
    return found.sort((a, b) => b.index - a.index)[0];
  };
}
