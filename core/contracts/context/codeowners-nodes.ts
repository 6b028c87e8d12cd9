/** A project as its own tree: each rule of CODEOWNERS is a node, whose id is the file and the line. */
import type { Finding } from "../../../schema/generated/output.js";
import { chainTo, parentOf, relativePath } from "../../base/paths.js";
import type { CodeownersFile } from "../../formats/codeowners/file.js";
import { parseCodeowners } from "../../formats/codeowners/parse.js";
import {
  anchorOf,
  coversAnchor,
  matcherFor,
  matchesEveryFile,
  patternsBelow,
} from "../../formats/codeowners/pattern.js";
import { mention, type OwnerRule } from "../../formats/codeowners/rules.js";
import { encodeDestination } from "../../formats/markdown/destination.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import type { AddedNode } from "./added-nodes.js";
import { type Governor, nodeId, type RuleGovernor } from "./governance.js";

/** Near enough for one line, and it spares a file of thousands of rules the tokenizer. */
const CHARACTERS_PER_TOKEN = 4;

/** In the place of a line's number, for the node of all that no rule closes. */
const DEFAULT = "default";

function toNode(file: string, path: string, title: string, written: readonly string[], description: string): AddedNode {
  const owners = [...new Map(written.map((owner) => [owner.toLowerCase(), owner])).values()];
  const text = `<!-- file:${encodeDestination(file)} -->\n${description}`;
  const tokens = Math.ceil(text.length / CHARACTERS_PER_TOKEN);
  return { source: file, path, file, title, description, owners, tokens, text };
}

function nodeOfRule(file: string, { index, written, owners, section }: OwnerRule): AddedNode {
  const whom = owners.map((owner) => codeSpan(mention(owner))).join(", ") || "nobody";
  const where = section ? ` in the section ${codeSpan(section.name)}` : "";
  return toNode(file, String(index + 1), written, owners, `${codeSpan(written)} is owned by ${whom}${where}.`);
}

function governorsOfRule(file: string, prefix: string, rule: OwnerRule): RuleGovernor[] {
  const { index, section, excludes, owners } = rule;
  const closes = owners.length > 0 && !section?.optional && !matchesEveryFile(rule.pattern);
  return patternsBelow(prefix, rule.pattern).map((pattern) => ({
    node: nodeId(file, String(index + 1)),
    folder: anchorOf(pattern),
    rule: { pattern, line: index + 1, section: section?.name, closes, excludes },
  }));
}

/** Leaves out those whose files a later rule of their section takes, so that no contract lists them. */
function withoutOverridden(governors: readonly RuleGovernor[]): RuleGovernor[] {
  const taken = new Set<string>();
  const kept = governors.toReversed().filter(({ folder, rule: { pattern, section, excludes } }) => {
    const asFolder = (path: string): string => `${section}\0folder\0${path}`;
    const asPattern = `${section}\0${pattern.join("/")}`;
    // `/a` may name a file, which `/a/` does not take.
    const above = chainTo(matcherFor(folder)(pattern) ? parentOf(folder) : folder);
    const isOverridden = taken.has(asPattern) || above.some((path) => taken.has(asFolder(path)));
    taken.add(asPattern);
    if (coversAnchor(pattern)) taken.add(asFolder(folder));
    return excludes || !isOverridden;
  });
  return kept.reverse();
}

function invalidLineFinding(path: string, { host }: CodeownersFile, index: number): Finding {
  const [name, hint] =
    host === "github"
      ? ["GitHub", "write a pattern without `!` or `[ ]`, then owners as `@user`, `@org/team` or an email address"]
      : ["GitLab", "write a path, then its owners"];
  const message = `this line is not a valid rule, and is skipped as ${name} skips it`;
  return { code: "invalid-codeowners-line", severity: "warning", path, line: index + 1, message, hint };
}

export interface RuleNodes {
  readonly nodes: readonly AddedNode[];
  readonly governors: readonly Governor[];
  readonly findings: readonly Finding[];
}

/** `prefix` is the project's folder in the repo. */
export function ruleNodesOf(codeowners: CodeownersFile, prefix = "."): RuleNodes {
  const file = relativePath(prefix, codeowners.path);
  const { rules, invalid } = parseCodeowners(codeowners);
  const reaching = rules.flatMap((rule) => governorsOfRule(file, prefix, rule));
  const lines = new Set(reaching.map(({ rule }) => rule.line));
  const open = toNode(file, DEFAULT, "Everything else", ["*"], "Every agent that writes may change these files.");
  const added = [open, ...rules.filter(({ index }) => lines.has(index + 1)).map((rule) => nodeOfRule(file, rule))];
  const fallback: Governor = {
    node: nodeId(file, DEFAULT),
    folder: ".",
    rule: { pattern: ["**"], line: 0, closes: false },
  };
  return {
    nodes: added,
    governors: [fallback, ...withoutOverridden(reaching)],
    findings: invalid.map((index) => invalidLineFinding(file, codeowners, index)),
  };
}
