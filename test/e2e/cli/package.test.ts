import fs from "node:fs";
import path from "node:path";
import spawn from "cross-spawn";
import { expect, test } from "vitest";
import { blocksOf } from "../../support/manual.js";
import { Folder, REPO_ROOT, sandbox } from "../../support/sandbox.js";

const MODULES = path.join(REPO_ROOT, "node_modules");

function exec({ root, env }, program, ...args) {
  const options = { cwd: root, env: { ...env, npm_config_offline: "true" }, encoding: "utf8" };
  const { error, status, stdout, stderr } = spawn.sync(program, args, options);
  if (status !== 0) throw error ?? new Error(`${program}: exit ${status}\n${stdout}${stderr}`);
  return stdout;
}

/** Packing builds, so it happens in a copy: other tests are running the checkout's dist/. */
function pack(box) {
  const copy = box.sub("checkout").write({ node_modules: { link: MODULES } });
  const files = new Folder(REPO_ROOT, box.env).git("ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((name) => name && fs.existsSync(path.join(REPO_ROOT, name)))) {
    fs.cpSync(path.join(REPO_ROOT, file), copy.path(file));
  }
  const tarball = exec(copy, "npm", "pack", "--silent", "--pack-destination", box.root).trim().split("\n").at(-1);
  box.write({ checkout: null });
  return box.path(tarball);
}

test("the tarball works as a global command and as a typed dependency", { timeout: 300_000 }, () => {
  const box = sandbox();
  const tarball = pack(box);
  const [source, project] = ["source", "project"].map((name) => {
    fs.cpSync(path.join(REPO_ROOT, "fixtures", name), box.path(name), { recursive: true });
    return box.repo(name);
  });

  exec(box, "npm", "install", "--global", "--prefix", box.path("prefix"), tarball);
  exec(project, box.path(process.platform === "win32" ? "prefix/contexts" : "prefix/bin/contexts"), "add", source.url);
  expect(project.read("CLAUDE.md")).toMatch(/Working at Acme.*Prices include VAT/s);

  const [example] = blocksOf("docs/library.md", "ts");
  const documented = fs.readFileSync(path.join(REPO_ROOT, "docs/library.md"), "utf8").match(/^\|.*/gm).join();
  project.write({
    "example.ts": example.text,
    "names.js": 'console.log(Object.keys(await import("contexts-cli")).join())',
    "package.json": '{ "type": "module" }',
    "check.ts": `import { ContextsError, status } from "contexts-cli";
      const { entries } = await status();
      // @ts-expect-error If the declarations were missing or \`any\`, this would pass.
      entries[0].state === "no such state";
      console.log(entries.filter(({ state }) => state === "ok").length, ContextsError.prototype instanceof Error);`,
  });
  exec(project, "npm", "install", tarball);
  exec(project, project.path("node_modules/.bin/contexts"), "update", "--tag", "review");
  expect(project.read("CLAUDE.md")).toContain("Reviewing at Acme");

  const nodeTypes = ["--lib", "es2023", "--skipDefaultLibCheck", "--typeRoots", `${MODULES}/@types`, "--types", "node"];
  exec(project, `${MODULES}/.bin/tsc`, "--strict", "--module", "nodenext", ...nodeTypes, "check.ts", "example.ts");
  expect(exec(project, process.execPath, "check.js")).toBe("9 true\n");
  const names = exec(project, process.execPath, "names.js").trim().split(",");
  expect(names.filter((name) => !documented.includes(`\`${name}\``))).toEqual(["ContextsError"]);
  expect(exec(project, process.execPath, "example.js")).toBe(`${blocksOf("docs/library.md", "text")[0].text}\n`);
  expect(project.has("node_modules/contexts-cli/schema/output/status.schema.json")).toBe(true);
});
