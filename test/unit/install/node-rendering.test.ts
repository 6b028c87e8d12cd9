import { expect, test } from "vitest";
import { buildTree } from "../../../core/formats/tree/build.js";
import { parseNodeText } from "../../../core/formats/tree/frontmatter.js";
import { nodeIndex, ownersLine } from "../../../core/install/render/node.js";

const texts = {
  "NODE.md": '---\nowners: ["*"]\n---\n',
  "a.md": "---\ntitle: Rules\nowners: [ann]\n---\n",
  "b.md": "---\ntitle: rules\n---\n",
  "c.md": "---\ntitle: Rules\ndescription: For C\n---\n",
};
const tree = buildTree(new Map(Object.entries(texts).map(([path, text]) => [path, parseNodeText(text)])));

test.each([
  [2, ["Owners: anyone", "Owners: anyone, `@ann`"], "- [Rules](a.md)\n- [rules](b.md)"],
  [3, [undefined, "Owners: `@ann`"], "- [Rules (a.md)](a.md)\n- [rules (b.md)](b.md)"],
])("a lock of version %i has its own owners and index", (rendering, owners, entries) => {
  expect(["NODE.md", "a.md"].map((path) => ownersLine(tree.nodes.get(path), rendering))).toEqual(owners);
  expect(nodeIndex(tree, tree.nodes.get("NODE.md"), ".", rendering)).toBe(
    `Open when the task needs it:\n\n${entries}\n- [Rules](c.md): For C`,
  );
});
