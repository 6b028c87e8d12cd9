/** What can be told of a node from its own text. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { suggest } from "../../base/suggest.js";
import { misplacedFrontmatter, policyFaults } from "../../formats/tree/faults.js";
import type { NodeText } from "../../formats/tree/frontmatter.js";
import { isKnownKey, KEYS, type Note } from "../../formats/tree/meta.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import type { TreeNode } from "../../formats/tree/tree.js";
import { error, warning } from "./finding.js";

/** These decide who owns a node, where it goes and what comes with it. The other keys only describe it. */
const BINDING_KEYS: readonly string[] = ["owners", "paths", "soft_links", "decisionLocksCode"];

function noteFinding(path: string, { fields }: NodeText, { code, line, message }: Note): VerifyFinding {
  if (code === "old-dialect") return warning(code, { path, line }, message, "`contexts verify --fix` rewrites it");
  const key = [...fields].find(([, field]) => field.line === line)?.[0];
  return (key === undefined || BINDING_KEYS.includes(key) ? error : warning)(code, { path, line }, message);
}

/** Any key is allowed, so `softlinks:` would otherwise be passed over in silence. */
function misspeltKeys(path: string, { fields }: NodeText): VerifyFinding[] {
  return [...fields].flatMap(([key, { line }]) => {
    if (isKnownKey(key)) return [];
    const lacking = [...BINDING_KEYS, "title", "description"].filter((known) => !fields.has(known));
    const hint = suggest(key, lacking);
    return hint ? warning("misspelt-key", { path, line }, `\`${key}\` has no meaning here`, hint) : [];
  });
}

function lackingTitle({ path, kind, personal }: TreeNode, { frontmatter, fields, meta }: NodeText): VerifyFinding[] {
  if (personal || meta.title || (fields.get("title")?.value.kind ?? "empty") !== "empty") return [];
  if (frontmatter !== "absent") return [warning("no-title", { path }, "the frontmatter has no `title`")];
  const hint = "start it with `title:` and `owners:` between `---` lines, or list it in `.contextsignore`";
  return [warning("no-frontmatter", { path }, `this ${kind} has no frontmatter`, hint)];
}

function checkNode(node: TreeNode, text: NodeText): VerifyFinding[] {
  const { path } = node;
  const misplaced = text.frontmatter === "absent" ? misplacedFrontmatter(text, KEYS) : [];
  const faults = misplaced.length > 0 ? misplaced : policyFaults(text);
  const isNew = (finding: VerifyFinding): boolean =>
    !faults.some(({ code, line }) => code === finding.code && line === finding.line);
  return [
    ...faults.map(({ code, line, message, hint }) => error(code, { path, line }, message, hint)),
    ...[...text.notes.map((note) => noteFinding(path, text, note)), ...misspeltKeys(path, text)].filter(isNew),
    ...(misplaced.length > 0 ? [] : lackingTitle(node, text)),
  ];
}

export function checkFrontmatter({ nodes, texts }: ParsedTree, unreadable: ReadonlySet<string>): VerifyFinding[] {
  return [...texts].flatMap(([path, text]) =>
    unreadable.has(path) ? [] : checkNode(nodes.get(path) as TreeNode, text),
  );
}
