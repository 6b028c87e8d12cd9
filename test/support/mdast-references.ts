import { fromMarkdown } from "mdast-util-from-markdown";
import { findReferences } from "../../core/formats/markdown/references.js";

/**
 * The link destinations that our scanner and mdast find, and for each `@./` after a space whether it is outside code.
 * Links inside tags are left out, because there we differ on purpose.
 */
export function compareWithMdast(text: string) {
  const links: number[][] = [];
  const hidden: number[][] = [];
  const tags: number[][] = [];
  const span = (token) => [token.start.offset, token.end.offset];
  const collect = (list) => (token) => void list.push(span(token));
  const enter = {
    resourceDestination: collect(links),
    definitionDestination: collect(links),
    resourceTitle: collect(hidden),
    definitionTitle: collect(hidden),
    definitionLabel: collect(hidden),
  };
  const visit = (node) => {
    if (node.type === "code" || node.type === "inlineCode") hidden.push(span(node.position));
    if (node.type === "html" && !/^\s*<(?:!--|pre)/.test(node.value)) tags.push(span(node.position));
    node.children?.forEach(visit);
  };
  visit(fromMarkdown(text, { mdastExtensions: [{ enter }] }));

  const within = (spans, at) => spans.some(([start, end]) => start <= at && at < end);
  const imports = [...text.matchAll(/(?<= )@\.\/[\w/.]*\w(?= )/g)]
    .map((match) => [match.index, match.index + match[0].length])
    .filter(([start]) => !within(hidden, start) && !within(links, start));
  const ours = findReferences(text)
    .filter(({ kind, start, end }) => kind === "link" || /^ @\.\/[\w/.]*\w $/.test(text.slice(start - 1, end + 1)))
    .map(({ start, end }) => [start, end]);
  const comparable = (spans) => spans.filter(([start]) => !within(tags, start)).sort(([a], [b]) => a - b);
  return { ours: comparable(ours), theirs: comparable([...links, ...imports]) };
}
