import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { REPO_ROOT, sandbox } from "../../support/sandbox.js";

test("the demo runs with no git identity, and leaves nothing behind", () => {
  const box = sandbox().write({ "home/.gitconfig": "[user]\nuseConfigOnly = true\n" });
  const tmp = box.sub("tmp");
  const before = box.state();

  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", "tsx", "scripts/demo.ts"], {
    cwd: REPO_ROOT,
    env: { ...box.env, TMPDIR: tmp.root, TSX_DISABLE_CACHE: "1" },
    encoding: "utf8",
  });

  expect({ status, stderr }).toMatchObject({ status: 0 });
  expect(stdout).toMatch(/contexts:begin.*# Working at Acme.*contexts:end.*Prices include VAT/s);
  expect(stdout).toMatch(/AGENTS\.md -> \.contexts\.md\nCLAUDE\.md -> \.contexts\.md\nGEMINI\.md -> \.contexts\.md/);
  expect(stdout).toMatch(/name: refund.*refund -> \.\.\/\.\.\/\.agents\/skills\/refund/s);
  expect(stdout).toMatch(/Prices include VAT.*modified +src\/api\/CLAUDE\.md.*No drift.*# Reviewing at Acme/s);
  expect(stdout).toMatch(
    /SCRIPTED.*Finished `discounts`.*`fix-api` was added because the gate.*Math\.round.*Removed `discounts`/s,
  );
  expect(box.state()).toEqual(before);
});
