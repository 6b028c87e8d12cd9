import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { installedShop, transcript } from "../../support/shop-project.js";

test.each([
  [["stauts"], 2, "unknown command `stauts`"],
  [[], 2, "`--json` needs a command"],
  [["status", "--remot"], 2, "unknown flag `--remot`"],
  [["status", "src"], 2, "`status` takes no arguments"],
  [["store"], 2, "`store` needs an action"],
  [["store", "prun"], 2, "unknown action `prun`"],
  [["store", "path", "--all"], 2, "unknown flag `--all`"],
  [["store", "verify", "now"], 2, "`store verify` takes no arguments"],
  [["remove", ""], 2, "an empty argument"],
  [["update", "--tag"], 2, "`--tag` needs a value"],
  [["add", "--target", ".", "acme/platform"], 2, "before any flag that takes a list"],
  [["list", "-C", "absent"], 2, "is not a folder"],
  [["reset"], 2, "no terminal"],
  [["install"], 4, "there is no `contexts.lock`"],
  [["update", "--check"], 4, "there is no `contexts.lock`"],
])("%j fails with exactly one JSON document, which has a hint", async (args, exit, message) => {
  const { code, stdout, stderr } = await sandbox().run(...args, "--json");
  expect({ code, stderr, document: JSON.parse(stdout) }).toMatchObject({
    code: exit,
    stderr: "",
    document: { ok: false, error: { message: expect.stringContaining(message), hint: expect.any(String) } },
  });
});

test("help is there before and after the command's name", async () => {
  const box = sandbox();
  const help = await box.ok("help", "update");
  expect(help.stdout).toContain("--check");
  expect(await box.ok("update", "-h")).toEqual(help);
  expect((await box.ok("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("each action has help of its own, and its flags may come before it", async () => {
  const box = sandbox();
  expect((await box.ok("help", "store")).stdout).toMatch(/Actions:\n {2}path .*\n {2}verify .*\n {2}prune /);
  const help = await box.ok("help", "store", "prune");
  expect(help.stdout).toContain("--older-than");
  expect(await box.ok("store", "prune", "-h")).toEqual(help);
  expect((await box.ok("store", "path", "-h")).stdout).not.toContain("--older-than");
  expect((await box.ok("store", "--older-than", "3", "prune")).stdout).toBe("Nothing to prune\n");
});

test.each([
  [["stauts"], "status"],
  [["hlep"], "help"],
  [["task", "strat"], "start"],
  [["status", "--remot"], "--remote"],
  [["--verison"], "--version"],
])("%j gets a suggestion", async (args, meant) => {
  expect((await sandbox().run(...args)).stderr).toContain(`hint: did you mean \`${meant}\`?`);
});

test("the overview leads with the everyday commands, and then groups the rest", async () => {
  const box = sandbox();
  const overview = await box.ok("--help");
  const [, , first] = overview.stdout.split("\n\n");
  expect(first.match(/^ *\w+/gm).join("")).toBe("Everyday  add  install  status  update  sync  diff  why  remove");
  expect(overview.stdout).toMatch(/\nMaintain:\n[^]*\nAuthor:\n[^]*\nAgents:\n[^]*\nWork:\n/);
  expect(await box.ok("help")).toEqual(overview);
});

test("help shows no default for a switch and no flag without an effect", async () => {
  const box = sandbox();
  expect((await box.ok("dashboard", "--help")).stdout).toMatch(/--no-open +Do not open a browser *\n/);
  expect((await box.ok("status", "--help")).stdout).not.toContain("--dry-run");
  expect((await box.ok("task", "--help")).stdout).toMatch(/Examples:\n {2}\$ contexts task start /);
});

test("--verbose adds the pins and each changed file, on stderr", async () => {
  const { project } = await installedShop();
  const { stdout, stderr } = await project.ok("update", "--tag", "1.10", "--verbose");
  expect(stdout).toBe("  changed  src/api\nSwitched to the profile `1.10`, changing 3 files\n");
  expect(stderr).toMatch(/`platform` is acme\/platform at [\da-f]{40}[^]*replace +file +contexts\.lock/);
});

test("a mistyped tag gets the same answer from each command", async () => {
  const { project } = await installedShop();
  const answers = await Promise.all(
    ["status", "diff", "update"].map((name) => transcript(project, name, "--tag", "revew")),
  );
  expect([...new Set(answers)].join()).toMatchInlineSnapshot(`
    "exit 2
    --- stderr
    error: no source has the tag \`revew\`; the tags are \`default\`, \`1.10\`, \`review\`
    hint: did you mean \`review\`?"
  `);
});
