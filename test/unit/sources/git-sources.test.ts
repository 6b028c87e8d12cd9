import { randomBytes } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { gitServer } from "../../support/git-server.js";
import { sourceSandbox } from "../../support/sources.js";

const FILES = { "a.md": "A" };

async function listen(handler) {
  const server = http.createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.each([".", "team"])("large unrelated files stay on the server when the source is `%s`", async (path) => {
  const box = sourceSandbox();
  const nodes = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`team/${index}.md`, `${index}`]));
  box.repo("served/repo", { ...nodes, "video.bin": randomBytes(2 << 20), "team/photo.bin": randomBytes(1 << 20) });
  const server = await gitServer(box.sub("served"), { filter: true });
  const snapshot = await box.snapshot({ url: `${server.url}/repo`, path });
  const wanted = snapshot.paths.filter((file) => file.endsWith(".md"));
  await snapshot.load(wanted);
  expect(wanted.map((file) => snapshot.read(file).toString()).sort()).toEqual(Object.values(nodes).sort());
  expect(server.bytes).toBeLessThan(20_000);
  expect(server.requests).toBeLessThanOrEqual(8);
});

test.each([{ filter: false }, { filter: true, protocol: 0 }])(
  "reads a folder from a server with %o",
  async (options) => {
    const box = sourceSandbox();
    box.repo("served/repo", { "team/a.md": "A" });
    const server = await gitServer(box.sub("served"), options);
    expect(await box.texts({ url: `${server.url}/repo`, path: "team" })).toEqual(FILES);
  },
);

test("reads from a dumb HTTP server", async () => {
  const box = sourceSandbox();
  const repo = box.repo("repo", FILES);
  const old = repo.git("rev-parse", "--short", "HEAD");
  repo.commit({ "a.md": "new" });
  repo.git("update-server-info");
  const url = await listen((request, response) => {
    const file = `.git${request.url.split("?")[0]}`;
    response.writeHead(repo.has(file) ? 200 : 404).end(repo.has(file) ? fs.readFileSync(repo.path(file)) : "");
  });
  expect(await box.texts({ url, ref: old })).toEqual(FILES);
  const blob = repo.git("rev-parse", "HEAD:a.md");
  expect(await box.texts({ url })).toEqual({ "a.md": "new" });
  for (const file of box.storeFiles()) if (file.endsWith(blob.slice(2))) fs.rmSync(file);
  expect(await box.texts({ url })).toEqual({ "a.md": "new" });
});

test("gives up on a silent server within the user's own limit", async () => {
  const box = sourceSandbox();
  box.append("home/.gitconfig", "[http]\nlowSpeedLimit = 1\nlowSpeedTime = 1\n");
  await expect(box.texts({ url: await listen(() => {}) })).rejects.toThrow(/too slow.*last 1 seconds/);
});

test("inside a hook, leaves the user's repository alone and runs none of their hooks", async () => {
  const box = sourceSandbox();
  box.github("acme/contexts", FILES);
  const git = box.repo("project", { "own.md": "own" }).sub(".git");
  box.write({ "hooks/reference-transaction": `#!/bin/sh\n: > ${git.path("hook-ran")}\n` });
  fs.chmodSync(box.path("hooks/reference-transaction"), 0o755);
  box.git("config", "--global", "core.hooksPath", box.path("hooks"));
  const before = git.state();
  vi.stubEnv("GIT_DIR", git.root);
  vi.stubEnv("GIT_INDEX_FILE", git.path("index"));
  vi.stubEnv("GIT_OBJECT_DIRECTORY", git.path("objects"));
  expect(await box.texts({ url: "acme/contexts" })).toEqual(FILES);
  await expect(box.texts({ url: "acme/contexts", ref: "abcdef0" })).rejects.toMatchObject({ code: "missing-ref" });
  expect(git.state()).toEqual(before);
});

test("uses the user's credential helper, also one set in the environment or for a named account", async () => {
  const box = sourceSandbox();
  box.repo("served/repo", FILES);
  const server = await gitServer(box.sub("served"), { credentials: "me:pw" });
  box.write({ credentials: `${server.urlWith("me:pw")}\n${server.urlWith("other:no")}\n` });
  vi.stubEnv("GIT_CONFIG_COUNT", "1");
  vi.stubEnv("GIT_CONFIG_KEY_0", "credential.helper");
  vi.stubEnv("GIT_CONFIG_VALUE_0", `store --file ${box.path("credentials")}`);
  expect(await box.texts({ url: `${server.url}/repo` })).toEqual(FILES);
  expect(await box.texts({ url: `${server.urlWith("me")}/repo` })).toEqual(FILES);
});

test("a token is in the arguments of no process that git starts", async () => {
  const box = sourceSandbox();
  box.repo("served/repo", FILES);
  const server = await gitServer(box.sub("served"), { credentials: "me:s3cret" });
  vi.stubEnv("GIT_TRACE", box.path("trace"));
  await box.texts({ url: `${server.urlWith("me:s3cret")}/repo` });
  expect(box.read("trace")).toContain("remote-http");
  expect(box.read("trace")).not.toContain("s3cret");
});

test.each([true, false])("lets git prompt after a denial if interactive is %s", async (interactive) => {
  const box = sourceSandbox();
  const server = await gitServer(box, { credentials: "me:pw" });
  vi.stubEnv("GIT_TERMINAL_PROMPT", "0");
  const kinds = [];
  const { pin } = box.opener({ interactive, onProgress: ({ kind }) => kinds.push(kind) });
  await expect(pin({ url: `${server.url}/repo` })).rejects.toMatchObject({ code: "unreachable" });
  expect(kinds.includes("prompting")).toBe(interactive);
});

test("fetches through the user's SSH command", async () => {
  const box = sourceSandbox();
  const repo = box.repo("repo", FILES);
  box.write({ "ssh.sh": 'for last; do :; done; exec sh -c "$last"' });
  box.git("config", "--global", "core.sshCommand", `sh ${box.path("ssh.sh")}`);
  expect(await box.texts({ url: `git@127.0.0.1:${repo.root}` })).toEqual(FILES);
});

test("splits a pasted tree URL after the longest ref", async () => {
  const box = sourceSandbox();
  const repo = box.github("acme/contexts", { "my team/api/a.md": "A" });
  const commit = repo.git("rev-parse", "HEAD");
  repo.git("tag", "release");
  repo.git("branch", "release/2");
  const tree = "https://github.com/acme/contexts/tree";
  const url = `${tree}/release/2/my%20team`;
  expect(await box.opener().pin({ url })).toEqual({ commit, resolved: "release/2", root: "my team" });
  expect(await box.texts({ url, path: "api" })).toEqual(FILES);
  expect(await box.texts({ url: `${tree}/${commit.slice(0, 7)}/my%20team/api/` })).toEqual(FILES);
});

test("tells refs from version ranges", async () => {
  const box = sourceSandbox();
  const repo = box.github("acme/contexts", FILES);
  for (const tag of ["v1.2.0", "2.0.0"]) repo.git("tag", tag);
  repo.git("branch", "3.x");
  const { classify } = box.opener();
  for (const ref of ["main", "v1.2.0", "2.0.0", "3.x", "1234567", "x", "typo"]) {
    expect(await classify("acme/contexts", ref)).toEqual({ ref });
  }
  for (const version of ["^1.2.0", "~1", "1.x", ">=1 <2", "1.2.0", "1", "*"]) {
    expect(await classify("acme/contexts", version)).toEqual({ version });
  }
});

test("a local folder is fetched with git if it has a ref or is bare", async () => {
  const box = sourceSandbox();
  const repo = box.repo("repo", FILES).write({ "a.md": "edited" });
  box.clone(repo, "bare", "--bare");
  expect(await box.opener().pin({ url: "./repo" })).toEqual({});
  expect(await box.texts({ url: "./repo" })).toEqual({ "a.md": "edited" });
  expect(await box.texts({ url: "./repo", ref: "main" })).toEqual(FILES);
  expect(await box.texts({ url: "./bare" })).toEqual(FILES);
});

test("reads a SHA-256 repository", async () => {
  const box = sourceSandbox();
  const repo = box.sub("repo");
  repo.git("init", "--object-format=sha256");
  repo.commit(FILES);
  expect(await box.texts({ url: repo.url })).toEqual(FILES);
});

test("says why a repository cannot be used", async () => {
  const box = sourceSandbox();
  box.sub("empty").git("init");
  await expect(box.texts({ url: box.sub("empty").url })).rejects.toThrow("has no default branch");
  await expect(box.texts({ url: "acme/absent" })).rejects.toThrow("does not appear to be a git repository");
  await expect(box.texts({ url: "acme/absent" }, { commit: "../x" })).rejects.toMatchObject({ code: "invalid-lock" });
  vi.stubEnv("PATH", box.path("no-programs"));
  await expect(box.texts({ url: box.sub("empty").url })).rejects.toThrow("git is not installed");
});
