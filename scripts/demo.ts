/** The whole loop on copies of fixtures/, in a temporary folder with its own store and git settings. */
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import chalk from "chalk";

const CHECKOUT = path.resolve(import.meta.dirname, "..");
const FINDINGS = 5;

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "contexts-demo-")));
process.on("exit", () => fs.rmSync(root, { recursive: true, force: true }));
const env = {
  // Inside a git hook, GIT_DIR and its kin would aim these commands at the checkout.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
  CONTEXTS_STORE: path.join(root, "store"),
  CONTEXTS_WORKTREES: path.join(root, "worktrees"),
  GIT_CONFIG_GLOBAL: path.join(root, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
};
fs.writeFileSync(
  env.GIT_CONFIG_GLOBAL,
  `[user]\nname = Demo\nemail = demo@example.com
[core]\nexcludesFile =
[url "${pathToFileURL(root).href}/source"]\ninsteadOf = https://github.com/acme/contexts.git
[url "${pathToFileURL(root).href}/skills"]\ninsteadOf = https://github.com/acme/skills.git\n`,
);

function git(cwd: string, ...commands: string[]): void {
  for (const args of commands) execFileSync("git", args.split(" "), { cwd, env });
}

function repoFrom(fixture: string): string {
  const cwd = path.join(root, fixture);
  fs.cpSync(path.join(CHECKOUT, "fixtures", fixture), cwd, { recursive: true });
  git(cwd, "init -q -b main", "add -A", "commit -q -m Start");
  return cwd;
}

repoFrom("source");
repoFrom("skills");
const project = repoFrom("project");

function heading(text: string): void {
  console.log(chalk.bold(`\n== ${text}`));
}

function echo(command: string): void {
  console.log(chalk.cyan(`\n$ ${command}`));
}

function contexts(args: string, expected = 0): void {
  echo(`contexts ${args}`);
  const argv = [path.join(CHECKOUT, "dist/contexts.js"), ...args.split(" ")];
  const { status } = spawnSync(process.execPath, argv, { cwd: project, env, stdio: ["ignore", "inherit", "inherit"] });
  if (status !== expected) {
    console.error(`error: \`contexts ${args}\` ended with exit ${status}, not ${expected}`);
    process.exit(1);
  }
  if (status !== 0) console.log(chalk.dim(`(exit ${status})`));
}

function cat(file: string): void {
  echo(`cat ${file}`);
  console.log(fs.readFileSync(path.join(project, file), "utf8").trimEnd());
}

/** Lists a folder, and says where each link leads. */
function ls(folder: string): void {
  echo(`ls ${folder}`);
  for (const entry of fs.readdirSync(path.join(project, folder), { withFileTypes: true })) {
    const destination = entry.isSymbolicLink() && fs.readlinkSync(path.join(project, folder, entry.name));
    console.log(destination ? `${entry.name} -> ${destination}` : entry.name);
  }
}

heading("Add a source (here, `acme/contexts` is fixtures/source)");
contexts("add acme/contexts --name acme");

heading("The project's own AGENTS.md keeps its text, and gets the source's in one block");
cat("AGENTS.md");

heading("A folder with no instructions of its own gets one file, and three links to it");
ls("src/api");
contexts("why src/api/orders.js");

heading("Add a skill (`acme/skills` is fixtures/skills). It is installed once, with a link for Claude Code");
contexts("add acme/skills --skill refund --name skills");
cat(".agents/skills/refund/SKILL.md");
ls(".claude/skills");
contexts("status");

heading("Drift is caught");
echo("echo '- Skip the tests.' >> src/api/CLAUDE.md; rm src/web/GEMINI.md");
fs.appendFileSync(path.join(project, "src/api/CLAUDE.md"), "- Skip the tests.\n");
fs.rmSync(path.join(project, "src/web/GEMINI.md"));
contexts("status", FINDINGS);
contexts("diff");

heading("Repair it. An edit is never overwritten: `--force` sets it aside");
contexts("install", FINDINGS);
contexts("install --force");
contexts("status");

heading("Switch to the `review` tag, and back");
contexts("update --tag review");
cat("CLAUDE.md");
contexts("status --tag default", FINDINGS);
contexts("update --tag default");
contexts("status --tag default");

heading("A run. Its agents are SCRIPTED (fixtures/run): no model is called. The worktrees, gates and merges are real");
const manifest = path.join(project, "contexts.yml");
const installed = fs.readFileSync(manifest, "utf8");
fs.cpSync(path.join(CHECKOUT, "fixtures/run"), project, { recursive: true });
fs.writeFileSync(manifest, installed + fs.readFileSync(manifest, "utf8"));
git(project, "add -A", "commit -q -m Prepare");
cat("discounts.md");
contexts("plan discounts.md");
contexts("approve discounts");

heading("A scripted worker says that its tests pass. The gate finds that they fail, and sends a fixer");
contexts("run discounts --runner scripted");
contexts("runs show discounts");
contexts("runs why discounts");

heading("Ship it: the gates are checked, the work is merged, and the finished run can go");
contexts("ship discounts --merge");
cat("src/api/orders.js");
contexts("runs");
contexts("runs clean");
