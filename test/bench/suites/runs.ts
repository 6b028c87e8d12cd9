/** What the engine adds to agents that only sleep, and what it costs to plan, approve and look at runs. */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { readOrchestration } from "../../../core/formats/manifest/orchestration.js";
import { fewestRounds } from "../schedule-bound.js";
import { AGENT, RUNNERS } from "../sleeper.js";
import type { Scenario, Setting, Suite } from "../suite.js";
import { commitAll, run, writeFiles } from "../workspace.js";

const SLEEP_SECONDS = 2;
const SLACK = 0.15;
const MOST_SLEEPERS = 50;
const REPOSITORIES = 5;
const JUDGES = 3;
const RUNS = 1000;
const ID = "bench";

const numbered = (prefix: string, length: number): string[] => Array.from({ length }, (_, index) => prefix + index);
const specOf = (units: readonly string[]): string => `---\nid: ${ID}\n---\n# Bench\n\nChange ${units.join(", ")}.\n`;

function projectAt({ root, env: shared, ours }: Setting, name: string, files: Record<string, string>) {
  const cwd = path.join(root, name, "project");
  const env = { ...shared, CONTEXTS_STORE: path.join(root, "store"), NAP: `${SLEEP_SECONDS}` };
  writeFiles(cwd, { "agent.sh": AGENT, ...files });
  commitAll(cwd, env);
  const contexts = (...args: string[]) => ({ command: [...ours.command, ...args, "--json"], cwd, env });
  const folder = path.join(cwd, ".git/contexts/runs", ID);
  function forget(): void {
    if (fs.existsSync(folder)) run(contexts("runs", "clean", ID, "--force"));
  }
  /** A new run that waits for approval, with these workers in the place of the planned ones. */
  function plan(workers?: readonly object[]) {
    forget();
    const view = JSON.parse(run(contexts("plan", "spec.md")));
    const planned = JSON.parse(fs.readFileSync(view.planFile, "utf8"));
    if (workers) fs.writeFileSync(view.planFile, JSON.stringify({ ...planned, workers, gates: [] }));
  }
  return { cwd, env, folder, contexts, forget, plan };
}

type Project = ReturnType<typeof projectAt>;

/** One repo that has installed a tree, in which each scope has a node and an owner. */
function ownedRepo(setting: Setting, name: string, scopes: readonly string[]): Project {
  const tree = path.join(setting.root, name, "tree");
  const node = (scope: string) => `---\ntitle: ${scope}\nowners: [${scope}]\npaths: [src/${scope}]\n---\n# Rules\n`;
  writeFiles(tree, {
    "NODE.md": "# Shop\n",
    ...Object.fromEntries(scopes.map((one) => [`${one}/NODE.md`, node(one)])),
  });
  commitAll(tree, setting.env);
  const project = projectAt(setting, name, {
    "contexts.yml": `${RUNNERS}orchestration: { maxWorkers: 8, maxPerRepository: 8 }\n`,
    "spec.md": specOf(scopes),
    ...Object.fromEntries(scopes.map((scope) => [`src/${scope}/index.ts`, "export {};\n"])),
  });
  run(project.contexts("add", pathToFileURL(tree).href, "-y"));
  commitAll(project.cwd, project.env);
  return project;
}

function workspaceOf(setting: Setting, repositories: readonly string[]): Project {
  for (const id of repositories) {
    writeFiles(path.join(setting.root, "workspace", id), { "README.md": id });
    commitAll(path.join(setting.root, "workspace", id), setting.env);
  }
  const listed = repositories.map((id) => `  ${id}: {}\n`).join("");
  return projectAt(setting, "workspace", {
    "contexts.yml": `${RUNNERS}repositories:\n${listed}`,
    "spec.md": specOf(repositories),
  });
}

const implementer = (id: string, unit: string, dependsOn: string[] = []) => ({
  id,
  archetype: "implementer",
  units: [unit],
  dependsOn,
});

/** Layers of ten. Each worker waits for two of the layer above: one of its own repository, and one of the next. */
function layeredWorkers(size: number, repositories: readonly string[]): object[] {
  const width = 2 * repositories.length;
  return numbered("w", size).map((id, index) => {
    const above = index - (index % width) - width;
    const dependsOn = above < 0 ? [] : [index, index + 1].map((column) => `w${above + (column % width)}`);
    return implementer(id, repositories[index % repositories.length], dependsOn);
  });
}

function sleeping(
  name: string,
  project: Project,
  limits: { maxWorkers: number; maxPerRepository: number },
  workers?: readonly object[],
): Scenario {
  function before(): void {
    project.plan(workers);
    run(project.contexts("approve", ID));
  }
  before();
  const jobs = JSON.parse(run(project.contexts("runs", "show", ID))).workers;
  function check(stdout: string): void {
    const view = JSON.parse(stdout);
    assert.equal(view.status, "done");
    assert.equal(view.workers.length, jobs.length);
    for (const { archetype, changed, elapsedMs } of view.workers) {
      assert.equal(changed.length, archetype === "implementer" ? 1 : 0);
      assert.ok(elapsedMs >= SLEEP_SECONDS * 1000);
    }
  }
  return {
    name: `\`run\`, ${name}`,
    bound: { ms: fewestRounds(jobs, limits.maxWorkers, limits.maxPerRepository) * SLEEP_SECONDS * 1000, slack: SLACK },
    ours: { ...project.contexts("run", ID, "--runner", "sleeper"), before, check },
  };
}

function schedules(setting: Setting, planned: Project): Scenario[] {
  const [scopes, repositories] = [numbered("s", setting.size), numbered("r", REPOSITORIES)];
  const wide = { maxWorkers: 8, maxPerRepository: 8 };
  return [
    sleeping(
      "independent scopes of one repo",
      ownedRepo(setting, "flat", scopes),
      wide,
      scopes.map((scope) => implementer(scope, scope)),
    ),
    sleeping("scopes, then three judges, as planned", planned, wide),
    sleeping(
      `layers over ${REPOSITORIES} repos`,
      workspaceOf(setting, repositories),
      readOrchestration(),
      layeredWorkers(setting.size, repositories),
    ),
  ];
}

/** Copies of one real, finished run. */
function history(setting: Setting, scopes: readonly string[]): Scenario {
  const project = ownedRepo(setting, "history", scopes);
  project.plan();
  run({ ...project.contexts("run", ID, "-y", "--runner", "sleeper"), env: { ...project.env, NAP: "0" } });
  const [record, plan, spec] = ["run.json", "plan.json", "spec.md"].map((file) =>
    fs.readFileSync(path.join(project.folder, file), "utf8"),
  );
  for (const id of numbered("copy-", RUNS - 1)) {
    const copy = record.replace(`"id": "${ID}"`, `"id": "${id}"`);
    writeFiles(path.join(project.folder, "..", id), { "run.json": copy, "plan.json": plan, "spec.md": spec });
  }
  const check = (stdout: string) =>
    assert.equal(JSON.parse(stdout).runs.filter(({ status }) => status === "done").length, RUNS);
  return { name: `\`runs\`, ${RUNS.toLocaleString("en")} finished runs`, ours: { ...project.contexts("runs"), check } };
}

export default {
  unit: "Workers",
  sizes: [50, 500],
  scenarios(setting) {
    const { size } = setting;
    const scopes = numbered("s", Math.max(3, size - JUDGES));
    const project = ownedRepo(setting, "planned", scopes);
    const isWhole = (status: string) => (stdout: string) => {
      const view = JSON.parse(stdout);
      assert.deepEqual([view.status, view.workers.length], [status, scopes.length + JUDGES]);
    };
    const listsOne = (stdout: string) => assert.equal(JSON.parse(stdout).runs[0].status, "approved");
    return [
      {
        name: "`plan`",
        ours: { ...project.contexts("plan", "spec.md"), before: project.forget, check: isWhole("waiting") },
      },
      {
        name: "`approve`",
        ours: { ...project.contexts("approve", ID), before: () => project.plan(), check: isWhole("approved") },
      },
      { name: "`runs show`", ours: { ...project.contexts("runs", "show", ID), check: isWhole("approved") } },
      { name: "`runs`, one run", ours: { ...project.contexts("runs"), check: listsOne } },
      ...(size <= MOST_SLEEPERS ? [history(setting, scopes), ...schedules(setting, project)] : []),
    ];
  },
} satisfies Suite;
