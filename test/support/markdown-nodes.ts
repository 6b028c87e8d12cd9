import { fromMarkdown, type Options } from "mdast-util-from-markdown";

type Root = ReturnType<typeof fromMarkdown>;
type MarkdownNode = Root | Root["children"][number];

const flatten = (node: MarkdownNode): MarkdownNode[] => [
  node,
  ...("children" in node ? node.children.flatMap(flatten) : []),
];

/** Every node of a markdown text in document order, by a parser that is not ours. */
export const markdownNodes = (text: string, options?: Options) => flatten(fromMarkdown(text, options));
