import { findReferences } from "../../core/formats/markdown/references.js";
import { markdownNodes } from "./markdown-nodes.js";

type Span = [start: number, end: number];
type Position = Record<"start" | "end", { offset?: number }>;

/**
 * The link destinations that our scanner and mdast find, and for each `@./` after a space whether it is outside code.
 * Links inside tags are left out, because there we differ on purpose.
 */
export function compareWithMdast(text: string) {
  const links: Span[] = [];
  const hidden: Span[] = [];
  const tags: Span[] = [];
  const span = (token?: Position): Span => [token?.start.offset ?? 0, token?.end.offset ?? 0];
  const collect = (list: Span[]) => (token: Position) => void list.push(span(token));
  const enter = {
    resourceDestination: collect(links),
    definitionDestination: collect(links),
    resourceTitle: collect(hidden),
    definitionTitle: collect(hidden),
    definitionLabel: collect(hidden),
  };
  for (const node of markdownNodes(text, { mdastExtensions: [{ enter }] })) {
    if (node.type === "code" || node.type === "inlineCode") hidden.push(span(node.position));
    if (node.type === "html" && !/^\s*<(?:!--|pre)/.test(node.value)) tags.push(span(node.position));
  }

  const within = (spans: Span[], at: number) => spans.some(([start, end]) => start <= at && at < end);
  const imports = [...text.matchAll(/(?<= )@\.\/[\w/.]*\w(?= )/g)]
    .map((match): Span => [match.index, match.index + match[0].length])
    .filter(([start]) => !within(hidden, start) && !within(links, start));
  const ours = findReferences(text)
    .filter(({ kind, start, end }) => kind === "link" || /^ @\.\/[\w/.]*\w $/.test(text.slice(start - 1, end + 1)))
    .map(({ start, end }): Span => [start, end]);
  const comparable = (spans: Span[]) => spans.filter(([start]) => !within(tags, start)).sort(([a], [b]) => a - b);
  return { ours: comparable(ours), theirs: comparable([...links, ...imports]) };
}
