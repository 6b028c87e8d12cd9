// Stands in for a coding agent. `node scripted-runner.cjs <folder>` does what `<folder>/script.json` says for this
// worker's id, or else for its archetype; a list is used up call by call. It logs each start and end in `calls.jsonl`.
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const folder = process.argv[2];
const { CONTEXTS_WORKER: worker, CONTEXTS_ARCHETYPE: archetype, CONTEXTS_CONTRACT } = process.env;
const script = JSON.parse(fs.readFileSync(`${folder}/script.json`, "utf8"));
const log = (entry) =>
  fs.appendFileSync(`${folder}/calls.jsonl`, `${JSON.stringify({ worker, archetype, ...entry })}\n`);

const key = worker in script ? worker : archetype;
const steps = [script[key] ?? {}].flat();
const earlier = fs.readFileSync(`${folder}/calls.jsonl`, "utf8").split(`"event":"start","key":"${key}"`).length - 1;
const { write = {}, sh, result, print, exit = 0 } = steps[Math.min(earlier, steps.length - 1)];

const contract = JSON.parse(fs.readFileSync(CONTEXTS_CONTRACT, "utf8"));
log({ event: "start", key, cwd: process.cwd(), prompt: fs.readFileSync(0, "utf8"), contract });
for (const [file, text] of Object.entries(write)) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
if (sh) execSync(sh, { stdio: "inherit", env: { ...process.env, RUNNER_FOLDER: folder } });
log({ event: "end" });
const verdict = result?.status ? undefined : { reviewer: "PASS", tester: "GREEN", integrator: "CONSISTENT" }[archetype];
const usual = { status: "done", summary: `Work of ${worker}`, confidence: "high", verdict };
console.log(print ?? JSON.stringify({ ...usual, ...result }));
process.exitCode = exit;
