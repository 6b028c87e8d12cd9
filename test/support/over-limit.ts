/** For each limit, an input just past it. The tests assert the refusal, and the bench measures what it costs. */
import { execFileSync } from "node:child_process";

const MIB = 1024 * 1024;
const OVER = 100_001;
const SHA = "0".repeat(64);
const SKILL = "---\ndescription: Large\n---\n";
const MAPS_ROOT = 'version: "1"\nmappings:\n  ".": { context_source: a.md }\n';

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

const filesOf20MiB = (folder: string, count: number) =>
  Object.fromEntries(times(count, (n) => [`${folder}/${n}`, String(n).repeat(20 * MIB)]));

function lockWith(targets: number) {
  const target = {
    layers: [{ source: "local", path: "a.md", sha256: SHA }],
    linkAs: ["AGENTS.md"],
    tag: "default",
    sha256: SHA,
  };
  const settings = { commit: "files", linkAs: ["AGENTS.md"], mode: "symlink" };
  return JSON.stringify({
    version: 2,
    settings,
    sources: {},
    targets: Object.fromEntries(times(targets, (n) => [`t${n}`, target])),
  });
}

/** `source` gives the files of a repo to add; `project` gives files on which to run `install`. */
export const OVER_LIMIT = {
  "a context file over 4 MiB": {
    source: () => ({ "contexts.yml": MAPS_ROOT, "a.md": "x".repeat(4 * MIB + 1) }),
    message: /limit of 4 MiB/,
  },
  "a manifest over 8 MiB": {
    source: () => ({ "contexts.yml": MAPS_ROOT.padEnd(8 * MIB + 1, "#") }),
    message: /limit of 8 MiB/,
  },
  "a lock over 64 MiB": {
    project: () => ({ "contexts.lock": lockWith(1).padEnd(64 * MIB + 1) }),
    message: /limit of 64 MiB/,
  },
  "100,001 nodes": {
    source: () => Object.fromEntries(times(OVER, (n) => [n === 0 ? "NODE.md" : `d${n >> 8}/${n}.md`, ""])),
    message: /more than 100,000 nodes/,
  },
  "100,001 targets in a lock": {
    project: () => ({ "contexts.lock": lockWith(OVER) }),
    message: /more than 100,000 targets/,
  },
  "100,001 targets in a manifest": {
    source: () => ({
      "contexts.yml": MAPS_ROOT + times(OVER - 1, (n) => `  t${n}:\n    context_source: a.md\n`).join(""),
      "a.md": "",
    }),
    flags: ["--include-drifted"],
    message: /more than 100,000 targets/,
  },
  "a file of an item over 25 MiB": {
    source: () => ({ "skills/big/SKILL.md": SKILL, "skills/big/data": "x".repeat(25 * MIB + 1) }),
    message: /limit of 25 MiB/,
  },
  "an item over 100 MiB": {
    source: () => ({ "skills/big/SKILL.md": SKILL, ...filesOf20MiB("skills/big", 5) }),
    message: /limit of 100 MiB/,
  },
  "a hook with over 100 MiB beside its script": {
    source: () => ({
      ".claude-plugin/plugin.json": '{"name":"big"}',
      "hooks/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ command: "$CLAUDE_PLUGIN_ROOT/bin/0" }] }] } }),
      ...filesOf20MiB("bin", 6),
    }),
    message: /limit of 100 MiB/,
  },
  "10,001 skills": {
    source: () => Object.fromEntries(times(10_001, (n) => [`skills/s${n}/SKILL.md`, SKILL])),
    message: /more than 10,000 items/,
  },
  "10,001 servers in one file": {
    source: () => ({
      ".claude-plugin/plugin.json": '{"name":"many"}',
      ".mcp.json": JSON.stringify({
        mcpServers: Object.fromEntries(times(10_001, (n) => [`s${n}`, { command: "x" }])),
      }),
    }),
    message: /more than 10,000 items/,
  },
  "a folder 65 deep": {
    source: () => ({ "contexts.yml": MAPS_ROOT.replace(".", "d/".repeat(65)), "a.md": "" }),
    message: /more than 64 folders deep/,
  },
  "YAML aliases that multiply": {
    source: () => ({
      "contexts.yml": `${MAPS_ROOT}a0: &a0 [x]\n${times(30, (n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`).join("")}`,
    }),
    message: /alias/,
  },
};

/** Makes a bare repo with these files, without writing each to disk. */
export function importRepo(dir: string, env: NodeJS.ProcessEnv, files: Record<string, string>) {
  const blobs = [...new Set(Object.values(files))];
  const stream = [
    ...blobs.map((text, index) => `blob\nmark :${index + 1}\ndata ${text.length}\n${text}`),
    "commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0",
    ...Object.entries(files).map(([file, text]) => `M 100644 :${blobs.indexOf(text) + 1} ${file}`),
  ];
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", dir], { env });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: dir, env, input: `${stream.join("\n")}\n` });
}
