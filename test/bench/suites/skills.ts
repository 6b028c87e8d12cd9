/** Skills for Claude Code and Codex. Each program has projects of its own, and installs the same source into them. */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { markdown } from "../markdown.js";
import type { Scenario, Setting, Suite, Tool, Trial } from "../suite.js";
import { commitAll, run, writeFiles } from "../workspace.js";

const SKILL_FOLDERS = [".agents/skills", ".claude/skills"];
const SCRIPT = "scripts/run.sh";
const LOCK_BYTES_A_SKILL = 600;

interface Source {
  readonly folder: string;
  readonly url: string;
  readonly names: readonly string[];
}

function makeSource({ root, env, size }: Setting): Source {
  const folder = path.join(root, "source");
  const names = Array.from({ length: size }, (_, index) => `skill-${index}`);
  for (const name of names) {
    writeFiles(path.join(folder, "skills", name), {
      "SKILL.md": `---\nname: ${name}\ndescription: Use this for work on ${name}\n---\n\n${markdown(name, 3000)}`,
      "references/guide.md": markdown(`${name} guide`, 2000),
      [SCRIPT]: `#!/bin/sh\necho ${name}\n`,
    });
    fs.chmodSync(path.join(folder, "skills", name, SCRIPT), 0o755);
  }
  commitAll(folder, env);
  return { folder, url: pathToFileURL(folder).href, names };
}

/** A git repo that holds `files`, with a cache of its own. Its `before` takes away all else, and empties that cache. */
function project({ root, env: shared }: Setting, source: Source, name: string, files: Record<string, string>) {
  const [cwd, cache] = [path.join(root, name), path.join(root, `${name}-cache`)];
  const env = {
    ...shared,
    CONTEXTS_STORE: cache,
    DOTAGENTS_STATE_DIR: cache,
    GH_NO_UPDATE_NOTIFIER: "1",
    DO_NOT_TRACK: "1",
  };
  writeFiles(cwd, { "README.md": "A project.\n", ...files });
  commitAll(cwd, env);
  function before() {
    const added = fs.readdirSync(cwd).filter((entry) => entry !== ".git");
    for (const entry of [...added.map((one) => path.join(cwd, one)), cache]) {
      fs.rmSync(entry, { recursive: true, force: true });
    }
    writeFiles(cwd, { "README.md": "A project.\n", ...files });
  }
  function check() {
    for (const folder of SKILL_FOLDERS) {
      for (const skill of source.names) {
        assert.match(fs.readFileSync(path.join(cwd, folder, skill, SCRIPT), "utf8"), /echo/);
      }
    }
  }
  return { cwd, env, before, check };
}

function ourTrials(setting: Setting, source: Source): Record<"add" | "install" | "idle" | "status", Trial> {
  const command = (...args: string[]) => [...setting.ours.command, ...args];
  const adding = command("add", source.url, "-y", "--tool", "claude", "codex");
  const installed = { ...project(setting, source, "installed", {}), before: undefined };
  run({ ...installed, command: adding });
  commitAll(installed.cwd, installed.env);
  const records = ["contexts.yml", "contexts.lock"].map((file) => [
    file,
    fs.readFileSync(path.join(installed.cwd, file), "utf8"),
  ]);
  const lockBytes = Buffer.byteLength(records[1][1]);
  console.error(`${setting.size}: the lock has ${lockBytes} bytes`);
  assert(lockBytes < 1000 + LOCK_BYTES_A_SKILL * setting.size, "the lock is too large");
  return {
    add: { ...project(setting, source, "add", {}), command: adding },
    install: { ...project(setting, source, "install", Object.fromEntries(records)), command: command("install") },
    idle: { ...installed, command: command("install") },
    status: { ...installed, command: command("status") },
  };
}

/** It reads the source's working tree and writes no lock. It serves one agent a call, so a shell makes two. */
function ghTrial(setting: Setting, source: Source, { command }: Tool): Trial {
  const calls = ["claude-code", "codex"].map((agent) => `"$@" --agent ${agent}`).join(" && ");
  const install = [...command, "skill", "install", source.folder, "--from-local", "--all"];
  return { ...project(setting, source, "gh", {}), command: ["sh", "-c", calls, "sh", ...install] };
}

function dotagentsTrial(setting: Setting, source: Source, { command }: Tool): Trial {
  const manifest = `version = 1\nagents = ["claude", "codex"]\n\n[[skills]]\nname = "*"\nsource = "git:${source.url}"\n`;
  return { ...project(setting, source, "dotagents", { "agents.toml": manifest }), command: [...command, "install"] };
}

function rulesyncTrial(setting: Setting, source: Source, { command }: Tool): Trial {
  const { cwd, env, check } = project(setting, source, "rulesync", {});
  const generate = [...command, "generate", "--targets", "claudecode,codexcli", "--features", "skills"];
  fs.cpSync(path.join(source.folder, "skills"), path.join(cwd, ".rulesync/skills"), { recursive: true });
  run({ cwd, env, command: generate });
  return { cwd, env, check, command: [...generate, "--check"] };
}

export default {
  unit: "Skills",
  sizes: [10, 100, 1000],
  scenarios(setting) {
    const source = makeSource(setting);
    const ours = ourTrials(setting, source);
    const { gh, dotagents, rulesync } = setting.skillPeers;
    const installers = [
      ...(gh ? [{ name: "`gh skill`", target: 2, peer: ghTrial(setting, source, gh) }] : []),
      ...(dotagents ? [{ name: "dotagents", target: 4, peer: dotagentsTrial(setting, source, dotagents) }] : []),
    ];
    const checkers = rulesync ? [{ name: "rulesync", target: 20, peer: rulesyncTrial(setting, source, rulesync) }] : [];
    const beside = (name: string, trial: Trial, peers: typeof installers): Scenario[] =>
      peers.length > 0
        ? peers.map((peer) => ({ ...peer, name: `${name}, beside ${peer.name}`, ours: trial }))
        : [{ name, ours: trial }];
    return [
      ...beside("first `add`", ours.add, installers),
      ...beside("`install`, empty store", ours.install, installers),
      ...beside("`status`", ours.status, checkers),
      ...beside("`install`, nothing to do", ours.idle, checkers),
    ];
  },
} satisfies Suite;
