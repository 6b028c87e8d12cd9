/** A node as an agent gets it: its body, its owners, and a short index of what to open next. */
import { parentOf, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import type { Rendering } from "../../formats/lock/lock.js";
import { encodeDestination } from "../../formats/markdown/destination.js";
import { inlineText } from "../../formats/markdown/inline.js";
import type { Tree, TreeNode } from "../../formats/tree/tree.js";

const LONGEST_INDEX = 40;

type IndexEntry = Pick<TreeNode, "title" | "description">;

export function trimBlankLines(body: string): string {
  return body.replace(/^(?:[ \t]*\r?\n)+/, "").trimEnd();
}

export function nodeBody(node: TreeNode, body: string): string {
  const text = trimBlankLines(body);
  return /^#{1,6} /.test(text) ? text : `# ${inlineText(node.title)}\n\n${text}`.trimEnd();
}

/** `*` names nobody to ask, and an agent could take "anyone" as leave to change the text. */
export function ownersLine({ owners }: TreeNode, rendering: Rendering = 3): string | undefined {
  const named = rendering === 2 ? owners : owners.filter((owner) => owner !== "*");
  const shown = named.map((owner) => (owner === "*" ? "anyone" : `\`${owner.includes("@") ? "" : "@"}${owner}\``));
  return shown.length > 0 ? `Owners: ${shown.join(", ")}` : undefined;
}

export function indexLine({ title, description }: IndexEntry, destination: string): string {
  return `- [${inlineText(title)}](${encodeDestination(destination)})${description ? `: ${inlineText(description)}` : ""}`;
}

/** An agent chooses from an index by its words, so entries that would read the same get their path in their title. */
export function withDistinctTitles<Entry extends IndexEntry>(
  entries: readonly Entry[],
  pathOf: (entry: Entry) => string,
): Entry[] {
  const wordsOf = (entry: Entry): string => indexLine(entry, "").toLowerCase();
  const alike = new Map<string, Entry[]>();
  for (const entry of entries) append(alike, wordsOf(entry), entry);
  return entries.map((entry) =>
    alike.get(wordsOf(entry))?.length === 1 ? entry : { ...entry, title: `${entry.title} (${pathOf(entry)})` },
  );
}

/** Its links are those of the source, to be rewritten like the body's own. `folder` names where the rest can be found. */
export function nodeIndex(tree: Tree, node: TreeNode, folder: string, rendering: Rendering): string | undefined {
  const nodesAt = (paths: readonly string[]): TreeNode[] => paths.flatMap((path) => tree.nodes.get(path) ?? []);
  const children = nodesAt(node.children).filter((child) => !child.personal);
  const ordered = [
    ...children.filter(({ kind }) => kind === "node"),
    ...children.filter(({ kind }) => kind === "leaf"),
  ];
  const listed = new Set([...ordered.slice(0, LONGEST_INDEX), ...nodesAt(node.softLinks)]);
  if (listed.size === 0) return undefined;
  const entries = rendering === 2 ? [...listed] : withDistinctTitles([...listed], ({ path }) => path);
  const lines = entries.map((other) => indexLine(other, relativePath(parentOf(node.path), other.path)));
  const unlisted = ordered.filter((other) => !listed.has(other)).length;
  if (unlisted > 0) lines.push(`- ${unlisted} more in \`${encodeDestination(folder)}/\``);
  return `Open when the task needs it:\n\n${lines.join("\n")}`;
}
