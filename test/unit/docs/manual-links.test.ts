import fs from "node:fs";
import path from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { PAGES } from "../../support/manual.js";
import { REPO_ROOT } from "../../support/sandbox.js";

const withDescendants = (node) => [node, ...(node.children?.flatMap(withDescendants) ?? [])];
const nodesOf = (file) => withDescendants(fromMarkdown(fs.readFileSync(file, "utf8")));
const textOf = (node) => node.value ?? node.children?.map(textOf).join("") ?? "";

/** As GitHub makes them, but for the numbers that it gives to repeated headings. */
function anchorsOf(file) {
  const titles = nodesOf(file).flatMap((node) => (node.type === "heading" ? textOf(node).toLowerCase() : []));
  return titles.map((title) => title.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

const linksOf = (page) =>
  nodesOf(path.join(REPO_ROOT, page)).flatMap(({ url }) => (url === undefined || URL.canParse(url) ? [] : url));

function resolves(page, link) {
  const [relative, anchor] = link.split("#");
  const file = path.join(REPO_ROOT, path.dirname(page), relative || path.basename(page));
  return fs.existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

test.each(["docs/absent.md", "#absent", "docs/commands.md#absent"])("a link to %s would be caught", (link) => {
  expect(resolves("README.md", link)).toBe(false);
});

test.each(PAGES)("the relative links of %s resolve", (page) => {
  expect(linksOf(page).filter((link) => !resolves(page, link))).toEqual([]);
});

test("the README links to every page", () => {
  expect(["README.md", ...linksOf("README.md")]).toEqual(expect.arrayContaining(PAGES));
});
