import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { BINARY, sandbox } from "../../support/sandbox.js";

function flipMiddleByte(file) {
  const bytes = fs.readFileSync(file);
  bytes[bytes.length >> 1] ^= 0xff;
  fs.writeFileSync(file, bytes);
}

test.each([
  ["deleted", (file) => fs.rmSync(file)],
  ["empty", (file) => fs.truncateSync(file)],
  ["cut to its header", (file) => fs.truncateSync(file, 8)],
  ["cut in half", (file) => fs.truncateSync(file, fs.statSync(file).size >> 1)],
  ["changed in one byte", flipMiddleByte],
])("the program runs from its source when its bytecode is %s", (_, damage) => {
  const box = sandbox();
  const tree = box.sub("tree").write({ "NODE.md": "---\ntitle: Root\nowners: [ada]\n---\nBe kind.\n" });
  fs.cpSync(path.dirname(BINARY), box.path("dist"), { recursive: true });
  const files = fs.readdirSync(box.path("dist/cli")).filter((name) => name.endsWith(".v8"));
  expect(files).not.toEqual([]);
  for (const name of files) damage(box.path(`dist/cli/${name}`));

  const options = { cwd: tree.root, env: box.env, encoding: "utf8" };
  const run = spawnSync(process.execPath, [box.path("dist/contexts.js"), "verify", "--json"], options);
  expect(run.status).toBe(0);
  expect(run.stderr).toBe("");
  expect(JSON.parse(run.stdout)).toMatchObject({ passed: true, nodes: 1 });
});
