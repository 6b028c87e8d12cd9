import { oneLine } from "../../core/base/one-line.js";
import { parentOf, relativePath } from "../../core/base/paths.js";
import { append } from "../../core/base/records.js";
import { count } from "../../core/base/words.js";
import { ANYONE } from "../../core/contracts/policy/agents.js";
import { mention } from "../../core/formats/codeowners/rules.js";
import type { NodeSummary } from "../../schema/generated/output/tree.js";
import { paint } from "./terminal.js";

const idOf = (source: string, path: string | undefined): string => `${source}:${path}`;
const handles = ({ owners }: NodeSummary): string =>
  owners.map((owner) => (owner === ANYONE ? "anyone" : mention(owner))).join(" ");

/** A rule of CODEOWNERS, whose source is that file. It governs nothing if later rules take all its files. */
function ruleLabel(node: NodeSummary): string {
  const note = node.governs.length === 0 ? paint("dim", "overridden by a later rule") : "";
  const parts = [
    paint("dim", idOf(node.source, node.path)),
    oneLine(node.title),
    paint("cyan", handles(node) || "no owner"),
  ];
  return [...parts, note].filter(Boolean).join("  ");
}

/** Owners are shown where they differ from the parent's, and the title where it says more than the path. */
function label(node: NodeSummary, parent: NodeSummary | undefined): string {
  if (node.source === node.file) return ruleLabel(node);
  const path = node.kind === "node" ? parentOf(node.path) : node.path;
  const place = relativePath(parent ? parentOf(parent.path) : ".", path);
  const name =
    node.kind === "leaf" ? place : paint("bold", place === "." ? node.source.replace(/^local$/, ".") : `${place}/`);
  const owners = parent && handles(parent) === handles(node) ? "" : handles(node) || "no owner";
  const governs = node.governs.length > 0 ? `governs ${node.governs.join(", ")}` : "";
  const title = node.title.replace(/\/$/, "") === path ? "" : node.title;
  return [name, oneLine(title), owners && paint("cyan", owners), paint("dim", `${node.tokens} tokens`), governs]
    .filter(Boolean)
    .join("  ");
}

export function drawTree(nodes: readonly NodeSummary[]): string[] {
  if (nodes.length === 0) return ["No installed source has a NODE.md tree"];
  const shown = new Set(nodes.map(({ source, path }) => idOf(source, path)));
  const children = new Map<string, NodeSummary[]>();
  for (const node of nodes) {
    append(children, shown.has(idOf(node.source, node.parent)) ? idOf(node.source, node.parent) : "", node);
  }

  const lines: string[] = [];
  function draw(node: NodeSummary, parent: NodeSummary | undefined, branch: string, indent: string): void {
    lines.push(branch + label(node, parent));
    const below = children.get(idOf(node.source, node.path)) ?? [];
    for (const [index, child] of below.entries()) {
      const isLast = index === below.length - 1;
      draw(child, node, indent + (isLast ? "└── " : "├── "), indent + (isLast ? "    " : "│   "));
    }
  }
  for (const root of children.get("") ?? []) draw(root, undefined, "", "");
  const total = nodes.reduce((sum, { tokens }) => sum + tokens, 0);
  return [...lines, "", `${count(nodes.length, "node")}, about ${total} tokens`];
}

/** Mermaid reads quotes, markup and its own syntax inside a label, so all but plain characters become entity codes. */
function mermaidText(text: string): string {
  return oneLine(text).replaceAll(/[^\p{L}\p{M}\p{N} .,/-]/gu, (character) => `#${character.codePointAt(0)};`);
}

export function drawMermaid(nodes: readonly NodeSummary[]): string[] {
  const names = new Map(nodes.map(({ source, path }, index) => [idOf(source, path), `n${index}`]));
  const edge = (from: string | undefined, arrow: string, to: string | undefined): string[] =>
    from && to ? [`  ${from} ${arrow} ${to}`] : [];
  return [
    "flowchart LR",
    ...nodes.map(
      (node, index) => `  n${index}["${[node.title, handles(node)].filter(Boolean).map(mermaidText).join("<br>")}"]`,
    ),
    ...nodes.flatMap(({ source, parent }, index) => edge(names.get(idOf(source, parent)), "-->", `n${index}`)),
    ...nodes.flatMap(({ source, softLinks }, index) =>
      softLinks.flatMap((link) => edge(`n${index}`, "-.->", names.get(idOf(source, link)))),
    ),
  ];
}
