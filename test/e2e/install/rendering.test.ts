/** Rendering is part of the lock's format: a lock must give the same bytes in every release. Never update these files. */
import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { node, SHOP_CODE, SHOP_TREE } from "../../support/trees.js";

const PLAIN = {
  "contexts.yml": [
    "mappings:",
    "  .: { context_source: text/root.md }",
    "  src/pay: { context_source: [text/pay.md, text/no-newline.md] }",
    "  src/web: { context_source: text/windows.md }",
    "  _odd+name%: { context_source: text/windows.md }",
  ].join("\n"),
  "text/root.md": [
    "Read [the guide](../docs/guide.md#style), [ours](README-of-the-project.md) and [the web](https://example.com/a.md).",
    "",
    "@../docs/imported.md",
    "@~/.ssh/id_rsa and @/etc/passwd and @../../outside.md",
    "",
    "`[code](../docs/guide.md)`",
    "",
    "[ref]: <../docs/with space.md>",
    "",
  ].join("\n"),
  "text/pay.md": "\ufeffPay with [care](../docs/guide.md).\n",
  "text/no-newline.md": "No final newline",
  "text/windows.md": "\ufeffSaved on\r\nWindows\r\n",
  "docs/guide.md": "Go [further](further.md).\n",
  "docs/further.md": "Go [back](guide.md).\n",
  "docs/imported.md": "@./second.md\n",
  "docs/second.md": "Imported in turn.\n",
  "docs/with space.md": "Spaced.\n",
};

function withSources() {
  const box = sandbox();
  box.sub("plain").write(PLAIN);
  box.sub("tree").write({ ...SHOP_TREE, "payments/open.md": node({ title: "Ask @anyone [now]", owners: "[*]" }) });
  return box;
}

test("the same sources give the same lock and the same bytes", async () => {
  const box = withSources();
  const project = box.repo("project", {
    ...SHOP_CODE,
    "_odd+name%/file": "",
    "src/pay/CLAUDE.md": "@AGENTS.md\r\n\r\nOur own rule.\r\n",
  });
  await project.ok("add", "../plain");
  await project.ok("add", "../tree");
  const files = Object.entries(project.state()).filter(
    ([file, text]) => text !== "(folder)" && !file.startsWith(".contexts/journal"),
  );
  const text = JSON.stringify(Object.fromEntries(files.sort(([a], [b]) => (a < b ? -1 : 1))), undefined, 2);
  await expect(`${text}\n`).toMatchFileSnapshot("../../golden/lock-3.json");
});

test.each([2, 3])("a lock of version %i gives its bytes back", async (version) => {
  const golden = JSON.parse(fs.readFileSync(new URL(`../../golden/lock-${version}.json`, import.meta.url), "utf8"));
  const box = withSources();
  const stored = Object.entries(golden).filter(
    ([file, content]) => typeof content === "string" && !/(?:^|\/)\.contexts(?:\/|\.md$)/.test(file),
  );
  const project = box.repo("project", Object.fromEntries(stored));
  await project.ok("install");
  expect(project.state()).toMatchObject(golden);
  await project.ok("status");
});
