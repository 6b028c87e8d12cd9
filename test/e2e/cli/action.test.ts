import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { REPO_ROOT } from "../../support/sandbox.js";
import { installedShop } from "../../support/shop-project.js";

const action = parse(fs.readFileSync(path.join(REPO_ROOT, "action.yml"), "utf8"));
const scripts = action.runs.steps.filter((step) => step.run);

/** The build is the one under test, so that no test needs a registry. */
const NPM = `#!/bin/sh\n[ -f package-lock.json ] && [ -f scripts/build.ts ] || exit 1\n[ "$1" = ci ] || ln -s "$BUILT" dist\n`;

/** Runs the shell steps as a runner does, up to the first that fails. */
function runAction(box, given) {
  const input = (name) => given[name] ?? action.inputs[name].default;
  const runner = box.sub("runner").write({ "bin/npm": NPM, path: "", env: "", output: "" });
  fs.chmodSync(runner.path("bin/npm"), 0o755);
  const lines = (file) => runner.read(file).split("\n").filter(Boolean);
  for (const { name, run, env = {}, if: condition } of scripts) {
    const [, key, operator, value] = condition ? /^inputs\.(\S+) ([=!]=) '(.*)'$/.exec(condition) : [];
    if (condition && (input(key) === value) !== (operator === "==")) continue;
    const { status, stdout, stderr } = spawnSync("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", run], {
      cwd: box.root,
      encoding: "utf8",
      env: {
        HOME: box.env.HOME,
        PATH: [...lines("path"), runner.path("bin"), box.env.PATH].join(":"),
        BUILT: path.join(REPO_ROOT, "dist"),
        RUNNER_TEMP: runner.root,
        GITHUB_ACTION_PATH: REPO_ROOT,
        ...Object.fromEntries(
          ["path", "env", "output"].map((file) => [`GITHUB_${file.toUpperCase()}`, runner.path(file)]),
        ),
        ...Object.fromEntries(lines("env").map((line) => line.split("="))),
        ...Object.fromEntries(
          Object.entries<string>(env).map(([variable, from]) => [variable, input(/inputs\.(\S+)/.exec(from)[1])]),
        ),
      },
    });
    if (status !== 0) return { failed: name, status, log: stdout + stderr };
  }
  return { outputs: lines("output") };
}

test("no expression is pasted into a script", () => {
  expect(scripts.filter(({ run }) => run.includes("${{"))).toEqual([]);
});

test("it switches the profile of a fresh clone, and a profile that was left on fails the gate", async () => {
  const { box, project } = await installedShop();
  const folder = "-my $shop; 'x'";
  box.git("clone", "-q", project.root, `./${folder}`);
  const inputs = { "working-directory": folder };
  expect(runAction(box, { ...inputs, tag: "review" })).toEqual({ outputs: [expect.stringMatching(/^lock=\w{40}$/)] });
  expect(box.read(`${folder}/AGENTS.md`)).toBe("# review\n");
  expect(box.has("runner/contexts-store/git")).toBe(true);
  expect(runAction(box, inputs)).toMatchObject({ failed: "Fail on drift", status: 5 });
  expect(runAction(box, { ...inputs, "committed-tag": "" }).failed).toBeUndefined();
});

test("the gate sees drift that `install` repairs, and only `false` turns it off", async () => {
  const { box, project } = await installedShop();
  project.write({ "src/api/CLAUDE.md": null });
  const inputs = { "working-directory": "shop" };
  expect(runAction(box, inputs)).toMatchObject({ status: 5, log: expect.stringContaining("src/api/CLAUDE.md") });
  expect(runAction(box, { ...inputs, check: "yes" })).toMatchObject({
    status: 2,
    log: expect.stringContaining("check"),
  });
  expect(runAction(box, { ...inputs, check: "false" }).failed).toBeUndefined();
  expect(project.read("src/api/CLAUDE.md")).toBe("# api\n");
});
