import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { attempt, contexts } from "../../support/library.js";
import { printCoverage, quickOrLong, SEED } from "../../support/long-form.js";
import type { Folder } from "../../support/sandbox.js";
import { sourceSandbox } from "../../support/sources.js";
import { RUNNING, serversFile, skillFile, toolkit } from "../../support/toolkit.js";

const REFUSALS = ["edited", "no-lock", "usage", "source-conflict", "unapproved", "invalid-manifest"];
const SKILL = ".agents/skills/pdf";
const ADD = { source: "acme/kit", tools: ["claude", "codex"], allowRun: RUNNING };

const { boolean, constant, constantFrom, record } = fc;
const force = constantFrom(false, false, true);
const command = (word, options) => record({ command: constant(word), options: record(options) });
const step = fc.oneof(
  record({ command: constant("add"), options: force.map((isForced) => ({ ...ADD, force: isForced })) }),
  command("remove", { only: constantFrom(["kit"], ["skill:pdf"], ["mcp:wiki"], ["subagent:critic"]), force }),
  { arbitrary: command("update", { force }), weight: 3 },
  command("install", { force }),
  command("reset", { force, keep: boolean() }),
  { arbitrary: record({ mode: constantFrom("copy", "symlink"), force }), weight: 2 },
  {
    arbitrary: record({ upstream: constantFrom("forms.md", "scripts"), as: constantFrom("file", "folder", "gone") }),
    weight: 2,
  },
  record({ edit: constantFrom(`${SKILL}/SKILL.md`, ".claude/skills/pdf/forms.md", ".claude/agents/critic.md") }),
  record({ adds: constantFrom(SKILL, `${SKILL}/scripts`, ".claude/skills/pdf") }),
  record({ server: constantFrom("wiki", "own") }),
  record({ branch: constantFrom("main", "other") }),
);

const isOnDisk = (project: Folder, path: string, kind: "isFile" | "isDirectory") =>
  fs.existsSync(project.path(path)) && fs.statSync(project.path(path))[kind]();
const userLines = (project: Folder) => JSON.stringify(project.state()).match(/User line \d+\./g) ?? [];

function editServer(project: Folder, name: string, line: string) {
  const settings = JSON.parse(project.has(".mcp.json") ? project.read(".mcp.json") : serversFile());
  settings.mcpServers[name] = { command: name, args: [...(settings.mcpServers[name]?.args ?? []), line] };
  project.write({ ".mcp.json": JSON.stringify(settings, undefined, 2) });
}

test("no history of items loses text, fools `status`, or needs a second run", async () => {
  const box = sourceSandbox();
  const { source } = toolkit({}, box);
  const start = source.git("rev-parse", "HEAD");
  const tally = { steps: 0, applied: 0, refused: 0, clean: 0 };

  async function run(project: Folder, word, options) {
    const [before, lines] = [project.state(), userLines(project)];
    const { error } = await attempt(project, word, options);
    tally[error ? "refused" : "applied"]++;
    if (error) {
      expect(REFUSALS, error.stack).toContain(error.code);
      expect(project.state()).toEqual(before);
      return;
    }
    expect(userLines(project)).toEqual(expect.arrayContaining(lines));
    const after = project.state();
    await attempt(project, word, options);
    expect(project.state()).toEqual(after);
    if (project.has("contexts.lock") && word !== "install") {
      expect(contexts.isClean(await contexts.status({ cwd: project.root }))).toBe(true);
    }
  }

  /** Where `status` is clean, the project has every file that an `install` from its lock alone gives. */
  async function expectWholeIfClean(project: Folder) {
    if (!project.has("contexts.lock") || !contexts.isClean(await contexts.status({ cwd: project.root }))) return;
    tally.clean++;
    const fresh = box.write({ fresh: null }).sub("fresh");
    for (const file of ["contexts.yml", "contexts.lock"]) fresh.write({ [file]: project.read(file) });
    await contexts.install({ cwd: fresh.root });
    const whole = Object.entries(fresh.state()).filter(([file]) => /\/(?:skills\/pdf|agents|items)/.test(file));
    expect(project.state()).toMatchObject(Object.fromEntries(whole));
  }

  async function take(project: Folder, next) {
    const line = `User line ${tally.steps++}.`;
    if (next.command) await run(project, next.command, next.options);
    else if (next.mode && project.has("contexts.yml")) {
      const manifest = project.read("contexts.yml").replace(/^mode:.*\n/m, "");
      await run(project.write({ "contexts.yml": `${manifest}mode: ${next.mode}\n` }), "sync", { force: next.force });
    } else if (next.upstream) {
      const path = `skills/pdf/${next.upstream}`;
      const files = { file: { [path]: "File.\n" }, folder: { [`${path}/a.md`]: "A\n" }, gone: {} }[next.as];
      source.write({ [path]: null }).commit({ ...files, "skills/pdf/SKILL.md": skillFile("pdf", `${tally.steps}`) });
    } else if (next.edit && isOnDisk(project, next.edit, "isFile")) project.append(next.edit, `${line}\n`);
    else if (next.adds && isOnDisk(project, next.adds, "isDirectory")) {
      project.write({ [`${next.adds}/mine${tally.steps}.md`]: line });
    } else if (next.server) editServer(project, next.server, line);
    else if (next.branch) {
      project.commit();
      project.git("checkout", "-q", next.branch);
    }
    if (!next.upstream) await expectWholeIfClean(project);
  }

  async function play(steps) {
    source.git("reset", "-q", "--hard", start);
    const project = box.write({ project: null }).repo("project");
    project.git("branch", "other");
    for (const next of [{ command: "add", options: ADD }, ...steps]) await take(project, next);
  }
  const history = fc.array(step, { minLength: 10, maxLength: 14, size: "max" });
  await fc.assert(fc.asyncProperty(history, play), { seed: SEED, numRuns: quickOrLong(4, 60), endOnFailure: true });
  expect(Math.min(tally.applied, tally.refused, tally.clean)).toBeGreaterThan(0);
  printCoverage(`items: ${JSON.stringify(tally)}`);
});
