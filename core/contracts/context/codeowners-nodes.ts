/** A project as its own tree: each rule of CODEOWNERS is a node, whose id is the file and the line. */
import type { Finding } from "../../../schema/generated/output.js";
import { sha256 } from "../../base/hash.js";
import { chainTo, parentOf, relativePath } from "../../base/paths.js";
import { type CodeownersFile, parseCodeowners } from "../../formats/codeowners/file.js";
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
import type { ContextNode } from "./catalog.js";
import { type Governor, nodeId, type RuleGovernor, sortGovernors } from "./governance.js";
import type { NodeSet } from "./node-set.js";

/** Near enough for one line, and it spares a file of thousands of rules the tokenizer. */
const CHARACTERS_PER_TOKEN = 4;

function toNode(
  file: string,
  path: string,
  title: string,
  owners: readonly string[],
  description: string,
): ContextNode {
  const distinct = [...new Map(owners.map((owner) => [owner.toLowerCase(), owner])).values()];
  return {
    id: nodeId(file, path),
    source: file,
    path,
    file,
    kind: "leaf",
    title,
    description,
    owners: distinct,
    ownOwners: distinct,
    children: [],
    softLinks: [],
    paths: [],
    decisionLocksCode: false,
    tokens: Math.ceil(passageOf({ file, description }).length / CHARACTERS_PER_TOKEN),
    sha256: sha256(description),
    bodyOffset: 0,
  };
}

function passageOf({ file, description }: Pick<ContextNode, "file" | "description">): string {
  return `<!-- file:${encodeDestination(file)} -->\n${description}`;
}

function nodeOfRule(file: string, { index, written, owners, section }: OwnerRule): ContextNode {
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
  const message = `line ${index + 1} of \`${path}\` is not a valid rule, and is skipped as ${name} skips it`;
  return { code: "invalid-codeowners-line", severity: "warning", path, line: index + 1, message, hint };
}

/** `prefix` is the project's folder in the repo. The installed nodes keep their text and their locks. */
export function withRuleNodes(nodeSet: NodeSet, codeowners: CodeownersFile, prefix: string): NodeSet {
  const file = relativePath(prefix, codeowners.path);
  const { rules, invalid } = parseCodeowners(codeowners);
  const reaching = rules.flatMap((rule) => governorsOfRule(file, prefix, rule));
  const lines = new Set(reaching.map(({ rule }) => rule.line));
  const open = toNode(file, "default", "Everything else", ["*"], "Every agent that writes may change these files.");
  const added = [open, ...rules.filter(({ index }) => lines.has(index + 1)).map((rule) => nodeOfRule(file, rule))];
  const fallback: Governor = { node: open.id, folder: ".", rule: { pattern: ["**"], line: 0, closes: false } };
  return {
    ...nodeSet,
    nodes: new Map([...nodeSet.nodes, ...added.map((node) => [node.id, node] as const)]),
    governors: sortGovernors([...nodeSet.governors, fallback, ...withoutOverridden(reaching)]),
    codeowners: { findings: invalid.map((index) => invalidLineFinding(file, codeowners, index)) },
    key: `${nodeSet.key} ${file} ${prefix} ${codeowners.host} ${sha256(codeowners.text)}`,
    read: async (node) => (node.source === file ? (node.description as string) : nodeSet.read(node)),
    passage: async (node) => (node.source === file ? passageOf(node) : nodeSet.passage(node)),
  };
}
