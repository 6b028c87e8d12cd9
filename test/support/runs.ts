import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import type { RunView } from "../../schema/generated/output/run.js";
import type { Plan } from "../../schema/generated/plan.js";
import { type Files, type Folder, type Sandbox, sandbox } from "./sandbox.js";

const RUNNER = path.join(import.meta.dirname, "scripted-runner.cjs");

/** A scripted runner's folder. A step's `sh` finds it as `$RUNNER_FOLDER`. */
export function scriptedRunner(box: Sandbox) {
  const folder = box.sub("runner").write({ "script.json": "{}", "calls.jsonl": "" });
  const events = () =>
    folder
      .read("calls.jsonl")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return Object.assign(folder, {
    /** The manifest's section. With it as the only runner, no test can reach a real agent. */
    runners: `runners:\n  scripted: { command: ${JSON.stringify([process.execPath, RUNNER, folder.root])} }\n`,
    script: (steps: Record<string, object>) => folder.write({ "script.json": JSON.stringify(steps) }),
    events,
    calls: () => events().filter(({ event }) => event === "start"),
    /** The ids of the workers, in the order in which they started. */
    started: () => events().flatMap(({ event, worker }) => (event === "start" ? worker : [])),
    until: (file: string) => vi.waitUntil(() => folder.has(file), { timeout: 20_000, interval: 20 }),
  });
}

/** For a step's `sh`: waits until the test, or another worker, has made a file in the runner's folder. */
export const waitFor = (file: string) => `until [ -e "$RUNNER_FOLDER/${file}" ]; do sleep 0.02; done`;

/** A workspace that lists repos, given as `{ id: "its settings in YAML" }`. None has context installed. */
export function workspace(repositories: Record<string, string>, more = "") {
  const box = sandbox();
  const agent = scriptedRunner(box);
  const repos = Object.fromEntries(Object.keys(repositories).map((id) => [id, box.repo(id, { "README.md": id })]));
  const listed = Object.entries(repositories).map(([id, settings]) => `  ${id}: { ${settings} }\n`);
  const home = box.repo("project", { "contexts.yml": `repositories:\n${listed.join("")}${agent.runners}${more}` });
  return { box, agent, home, repos };
}

const node = (title: string, owner: string, folder: string, more = "") =>
  `---\ntitle: ${title}\nowners: [${owner}]\npaths: [${folder}]\n${more}---\n# ${title}\n\nRules of ${title}.\n`;

/** One repo with the scopes `cart` (ann), `search` (bob) and `ledger` (cy; its code is locked), installed and committed. */
export async function ownedRepo(more = "", files: Files = {}) {
  const box = sandbox();
  const agent = scriptedRunner(box);
  box.github("acme/tree", {
    "NODE.md": "---\ntitle: Shop\n---\n# Shop\n\nUse tabs.\n",
    "cart/NODE.md": node("Cart", "ann", "src/cart"),
    "search/NODE.md": node("Search", "bob", "src/search"),
    "ledger/NODE.md": node("Ledger", "cy", "src/ledger", "decisionLocksCode: true\n"),
  });
  const code = { "src/cart/main.txt": "cart\n", "src/search/main.txt": "search\n", "src/ledger/main.txt": "ledger\n" };
  const home = box.repo("project", { ...code, "contexts.yml": `${agent.runners}${more}`, ...files });
  await home.ok("add", "acme/tree");
  home.commit();
  return { box, agent, home };
}

/** Returns the keys of plan.json to replace. */
type PlanEdit = (plan: Plan) => object;

export function editPlan({ planFile }: { planFile: string }, edit: PlanEdit) {
  const plan = JSON.parse(fs.readFileSync(planFile, "utf8"));
  fs.writeFileSync(planFile, JSON.stringify({ ...plan, ...edit(plan) }, undefined, 2));
}

/** Plans the run `job` from a spec's text. */
export async function planned(home: Folder, spec: string, edit?: PlanEdit) {
  home.write({ "specs/job.md": `# The job\n\n${spec}\n` });
  const view = await home.json("plan", "specs/job.md");
  if (view.exit !== 0) throw new Error(view.error.message);
  if (edit) editPlan(view, edit);
  return view;
}

/** A worker as plan.json has it. */
export const worker = (id: string, units: string[], dependsOn: string[] = [], archetype = "implementer") => ({
  id,
  archetype,
  units,
  dependsOn,
});

export const statuses = ({ workers }: RunView) => Object.fromEntries(workers.map(({ id, status }) => [id, status]));

/** The files that the branch of `job` has changed. */
export const merged = (repo: Folder) =>
  repo.git("diff", "--name-only", "main", "contexts/job").split("\n").filter(Boolean);
