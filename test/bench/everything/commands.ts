/** Every command but those that serve, in the order in which a team would come to need them. */
import fs from "node:fs";
import path from "node:path";
import { run, writeFiles } from "../workspace.js";
import type { Clock } from "./clock.js";
import type { World } from "./world.js";

const OK = /"ok":true/;

const gitIn =
  (cwd: string, { env }: World) =>
  (...lines: string[]): void => {
    for (const line of lines) run({ command: ["git", ...line.split(" ")], cwd, env });
  };

export async function installing(world: World, { commandsIn }: Clock): Promise<void> {
  const { root, project, folders, treeUrl } = world;
  const [contexts, git] = [commandsIn(project), gitIn(project, world)];
  await contexts("--version", /^\d|contexts/);
  await contexts("--help", /verify/);
  await contexts("import --to ../imported -y", /imported/);
  await contexts("sync", /lib0/, { as: "`sync`, fetching every source" });
  await contexts(["add", treeUrl, "-y"], /tree/, { as: "`add` the tree" });
  git("add -A", "commit -qm Install");
  await contexts("status", /No drift/);
  await contexts("status --remote", /No drift/);
  await contexts("install --json", OK, { as: "`install`, nothing to do" });
  fs.rmSync(path.join(project, ".contexts/cache"), { recursive: true });
  await contexts("install --json", OK, { as: "`install`, no cache" });
  await contexts("sync --json", OK, { as: "`sync`, nothing to do" });
  await contexts("list", /svc0/);
  await contexts(["why", `src/${folders.at(-1)}`], /NODE\.md/, { as: "`why`" });
  await contexts("diff --tag review", /Reviews/);
  await contexts("update --tag review", /added +docs/);
  await contexts("update --tag default", /default|docs/);
  await contexts("audit --json", OK, { as: "`audit`" });
  await contexts("audit --sbom", /CycloneDX/);
  await contexts("doctor --json", OK, { as: "`doctor`" });
  await contexts("store path", /store/);
  await contexts("store verify --json", OK, { as: "`store verify`" });
  fs.mkdirSync(path.join(root, "new"));
  gitIn(path.join(root, "new"), world)("init -q");
  await commandsIn(path.join(root, "new"))("init --owner founder -y", /NODE\.md/, { as: "`init`" });
}

export async function authoring(world: World, { commandsIn }: Clock): Promise<void> {
  const { root, project, tree, folders, node } = world;
  const clone = path.join(root, "clone");
  gitIn(tree, world)("config receive.denyCurrentBranch updateInstead", `clone -q . ${clone}`);
  const [author, git, contexts] = [commandsIn(clone), gitIn(clone, world), commandsIn(project)];
  await author("verify --json", OK, { as: "`verify`" });
  await author("verify --fix --json", OK, { as: "`verify --fix`" });
  await author("tree", /svc0/, { as: "`tree`, in its repo" });
  await author("codeowners -y", /CODEOWNERS/, { as: "`codeowners`, in the tree's repo" });
  writeFiles(clone, Object.assign({}, ...folders.slice(0, folders.length / 10).map((_, n) => node(n * 10, -1))));
  git("add -A", "commit -qm Revise");
  await author("review --base origin/main", /team0/, { as: "`review`, a tenth changed" });
  git("push -q");
  await author("publish minor -y", /v0\.1\.0/, { as: "`publish`" });

  await contexts("update --check", /tree/, { exit: 5 });
  await contexts("diff --remote", /Revision -1/);
  await contexts("update -y", /tree/, { as: "`update`, a tenth changed" });
  await contexts("context src/svc0", /svc0/, { as: "`context`, first after an update" });
  await contexts("verify --drift --json", OK, { as: "`verify --drift`" });
  await contexts("codeowners -y", /CODEOWNERS/, { as: "`codeowners`, in the project" });
  gitIn(project, world)("add -A", "commit -qm Update");
  const edit = (file: string, from: string, to: string) =>
    fs.writeFileSync(path.join(project, file), fs.readFileSync(path.join(project, file), "utf8").replace(from, to));
  edit("src/svc1/AGENTS.md", "- Retry", "- Never on a Friday.\n- Retry");
  await contexts("diff", /\+- Never on a Friday/);
  await contexts("propose --local --dry-run", /src\/svc1\/AGENTS\.md/);
  gitIn(project, world)("checkout -q src/svc1");
  edit("src/svc2/AGENTS.md", "at most 3", "at most 30");
  await contexts("propose -m Retry -y --json", /"branch"/, { as: "`propose`" });
  gitIn(project, world)("checkout -q src/svc2");
}

export async function briefing(world: World, { commandsIn }: Clock): Promise<void> {
  const { project, folders } = world;
  const [contexts, git] = [commandsIn(project), gitIn(project, world)];
  await contexts(["context", `src/${folders.at(-1)}`], /Retry/, { as: "`context`, 15 deep" });
  await contexts("context --query call5", /call5/, { as: "`context --query`, first" });
  await contexts("context --query call6", /call6/, { as: "`context --query`" });
  await contexts("tree", /svc0/);
  await contexts("contract", /team9/);
  await contexts("contract team0", /svc0/);
  await contexts("contract founder", /svc0/, { as: "`contract` of the root's owner" });
  await contexts("setup claude codex gemini cursor -y", /claude/i, { as: "`setup`" });
  const event = (file: string) =>
    JSON.stringify({ cwd: project, tool_name: "Write", tool_input: { file_path: path.join(project, file) } });
  for (const as of [", first", ""]) {
    const input = event("src/svc1/new.ts");
    await contexts("hook session-start --agent team0", /contract.*Retry/i, {
      input,
      as: `\`hook session-start\`${as}`,
    });
    await contexts("hook pre-tool-use --agent team0", /"deny"/, { input, as: `\`hook pre-tool-use\`${as}` });
  }
  await contexts("setup --remove -y", /claude/i, { as: "`setup --remove`" });
  git("checkout -qb work");
  writeFiles(project, Object.fromEntries(folders.map((folder) => [`src/${folder}/new.ts`, ""])));
  git("add -A");
  await contexts("check --agent team0 --staged", /svc1/, { exit: 5, as: "`check --staged`, a file in each folder" });
  git("commit -qm Work");
  await contexts("check --agent team0 --base main", /svc1/, { exit: 5, as: "`check`, the same" });
  await contexts("context --changed main", /svc1/, { as: "`context --changed`, the same" });
  git("checkout -q main");
}

export async function working(world: World, { commandsIn }: Clock): Promise<void> {
  const { project, count } = world;
  const contexts = commandsIn(project);
  const started = await contexts("task start team0 Retry --no-open", /^\//, { as: "`task start`" });
  await contexts("task list", /team0/);
  if (started) writeFiles(started.split("\n")[0], { "src/svc0/retry.ts": "" });
  await contexts("task complete -y", /merged/i, { as: "`task complete`" });
  await contexts("task start team1 Retry --no-open", /^\//, { as: "`task start`, again" });
  await contexts("task restart team1 --no-open -y", /^\//, { as: "`task restart`" });
  await contexts("task drop team1 -y", /dropped/i, { as: "`task drop`" });

  await contexts("plan ../one.md", /svc0/, { as: "`plan`, one scope" });
  await contexts("run one -y --runner sleeper --json", /"status":"done"/, { as: "`run`, one scope" });
  await contexts("runs logs one svc0", /Slept/, { as: "`runs logs`" });
  await contexts("runs report one", /\.html/, { as: "`runs report`" });
  const records = path.join(project, ".git/contexts/runs");
  const [record, plan, spec] = ["run.json", "plan.json", "spec.md"].map((file) =>
    fs.readFileSync(path.join(records, "one", file), "utf8"),
  );
  await contexts("ship one --merge -y", /merged/i, { as: "`ship --merge`" });
  await contexts("runs clean one -y", /one/, { as: "`runs clean`" });
  for (let n = 0; n < count("finished runs"); n++) {
    const copy = record.replace('"id": "one"', `"id": "copy-${n}"`);
    writeFiles(path.join(records, `copy-${n}`), { "run.json": copy, "plan.json": plan, "spec.md": spec });
  }
  await contexts("runs", /copy-9/);

  await contexts("plan ../all.md", /mod14/, { as: "`plan`, every scope" });
  await contexts("approve all", /approved/i, { as: "`approve`, the same" });
  await contexts("runs show all", /mod14/, { as: "`runs show`, the same" });
  await contexts("runs why all", /contexts run/, { as: "`runs why`, the same" });
  await contexts("runs cancel all -y --json", OK, { as: "`runs cancel`, not running" });
  await contexts("inbox pause", /Paused/);
  await contexts("inbox status", /paused/i);
  await contexts("inbox resume --json", OK, { as: "`inbox resume`" });
}

export async function rollingOut({ fleet, libraries }: World, { commandsIn }: Clock): Promise<void> {
  const contexts = commandsIn(fleet);
  await contexts(["add", "-r", libraries[0], "-y", "--json"], OK, { as: "`add -r`" });
  for (const command of ["status", "install", "sync", "update"]) {
    await contexts(`${command} -r --json`, OK, { as: `\`${command} -r\`` });
  }
}

export async function leaving({ project }: World, { commandsIn }: Clock): Promise<void> {
  const contexts = commandsIn(project);
  await contexts("remove lib0", /lib0/, { as: "`remove`" });
  await contexts("reset -y --json", OK, { as: "`reset`" });
  await contexts("store prune --all -y --json", OK, { as: "`store prune --all`" });
}
