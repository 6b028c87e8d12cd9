import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { gitServer } from "../../support/git-server.js";
import { sourceSandbox, textsOf } from "../../support/sources.js";

const FILES = { "contexts.yml": "version: 1\n", "team/a.md": "A\r\n", "team/é b.md": "B\n", "teams.md": "C\n" };

describe.each([
  ["the user's git", true],
  ["isomorphic-git", false],
])("%s", (_name, hasGit) => {
  async function served(options, files = FILES) {
    const box = sourceSandbox({ hasGit });
    const repo = box.repo("served/repo", files);
    const server = await gitServer(box.sub("served"), { filter: true, ...options });
    return { box, repo, server, url: `${server.url}/repo`, first: repo.git("rev-parse", "HEAD") };
  }

  test("reads the default branch, or a folder of it, byte for byte", async () => {
    const { box, url, first } = await served();
    expect(await box.opener().pin({ url })).toEqual({ commit: first, resolved: "main" });
    expect(await box.texts({ url, path: "./team/" })).toEqual({ "a.md": "A\r\n", "é b.md": "B\n" });
    expect(await box.texts({ url })).toEqual(FILES);
    for (const path of ["tea", "teams.md", "t*"]) {
      await expect(box.texts({ url, path })).rejects.toMatchObject({ code: "invalid-source" });
    }
    await expect(box.texts({ url, path: "../x" })).rejects.toMatchObject({ code: "unsafe-path" });
  });

  test.each([2, 0])("pins tags, ranges and old commits over protocol v%i", async (protocol) => {
    const { box, repo, url, first } = await served({ protocol });
    const tagged = repo.commit({ "team/a.md": "tagged" });
    repo.git("tag", "-a", "v1.10.0", "-m", "Release");
    const last = repo.commit({ "team/a.md": "last" });
    for (const tag of ["1.9.0", "v1.11.0-rc.1", "v2.0.0"]) repo.git("tag", tag);
    repo.git("branch", "v1.10.0");

    const { pin } = box.opener();
    expect(await pin({ url, ref: "v1.10.0" })).toEqual({ commit: tagged, resolved: "v1.10.0" });
    expect(await pin({ url, ref: "heads/v1.10.0" })).toMatchObject({ commit: last });
    expect(await pin({ url, version: "^1.2.0" })).toEqual({ commit: tagged, resolved: "v1.10.0" });
    expect(await pin({ url, ref: first.slice(0, 7) })).toEqual({ commit: first });
    expect(await box.texts({ url, path: "team", version: "^1" })).toMatchObject({ "a.md": "tagged" });
    expect(await box.texts({ url, ref: first.toUpperCase() })).toEqual(FILES);
  });

  test("finds a commit that only a git tag leads to", async () => {
    const { box, repo, url, first } = await served({ protocol: 0 });
    const aside = repo.commit({ "aside.md": "aside" });
    repo.commit();
    repo.git("tag", "-a", "kept", "-m", "Kept");
    repo.git("reset", "--hard", first);
    expect(await box.texts({ url, ref: aside.slice(0, 8) })).toMatchObject({ "aside.md": "aside" });
  });

  test("names what exists when a ref is missing", async () => {
    const { box, repo, url } = await served();
    repo.git("tag", "v1.0.0");
    const { pin } = box.opener();
    await expect(pin({ url, ref: "mian" })).rejects.toMatchObject({
      code: "missing-ref",
      hint: "did you mean `main`? its branches are `main`; its git tags are `v1.0.0`",
    });
    await expect(pin({ url, version: "^2" })).rejects.toMatchObject({ hint: "its versions are `v1.0.0`" });
    for (const ref of ["1234567", "constructor"]) {
      await expect(pin({ url, ref })).rejects.toMatchObject({ code: "missing-ref" });
    }
  });

  test("a commit lost to a force-push is served from the store, and is otherwise a missing ref", async () => {
    const { box, repo, server, url, first } = await served();
    await box.texts({ url });
    repo.git("commit", "--amend", "-m", "Rewritten");
    repo.git("reflog", "expire", "--expire=now", "--all");
    repo.git("gc", "--prune=now");
    server.requests = 0;
    expect(await box.texts({ url }, { commit: first })).toEqual(FILES);
    expect(server.requests).toBe(0);
    box.write({ store: null });
    await expect(box.texts({ url }, { commit: first })).rejects.toMatchObject({ code: "missing-ref" });
  });

  test("offline, answers from the store or not at all", async () => {
    const { box, server, url } = await served();
    const offline = () => box.texts({ url }, undefined, { offline: true });
    await expect(offline()).rejects.toMatchObject({ code: "unreachable" });
    expect(server.requests).toBe(0);
    await box.texts({ url });
    await server.close();
    expect(await offline()).toEqual(FILES);
    await expect(box.texts({ url })).rejects.toMatchObject({
      code: "unreachable",
      hint: expect.stringContaining("--offline"),
    });
  });

  test.each([
    ["me:s3cret/@ $x'", "me:s3cret%2F%40%20$x'"],
    ["s3cret:", "s3cret"],
  ])("logs in as %s, and leaves no trace of it", async (credentials, userinfo) => {
    const { box, server, url } = await served({ credentials });
    box.git("config", "--global", "credential.helper", "store");
    const events = [];
    const session = { onProgress: (event) => events.push(event) };
    const address = { url: `${server.urlWith(userinfo)}/repo`, path: "team" };
    expect(await box.texts(address, undefined, session)).toMatchObject({ "a.md": "A\r\n" });

    const denied = await box.texts({ url: `${server.urlWith("s3cret-not")}/repo` }).catch((error) => error);
    expect(denied).toMatchObject({ code: "unreachable", hint: expect.stringContaining("credential") });
    expect(denied.message).toContain(url);
    const stored = box.storeFiles().map((file) => file + fs.readFileSync(file, "latin1"));
    expect(JSON.stringify([stored, events, denied.message, box.sub("home").state()])).not.toContain("s3cret");
    expect(fs.statSync(box.path("store")).mode & 0o777).toBe(0o700);
  });

  test("follows a symlink only to a file of the source, and refuses huge files", async () => {
    const { box, url } = await served(undefined, {
      "secret.md": "outside",
      "team/a.md": "A",
      "team/deep/one.md": { link: "../a.md" },
      "team/two.md": { link: "deep/one.md" },
      "team/up.md": { link: "../secret.md" },
      "team/absolute.md": { link: "/a.md" },
      "team/loop.md": { link: "loop.md" },
      "team/large.md": "x".repeat(5 << 20),
      "team/huge.md": "x".repeat(9 << 20),
    });
    const snapshot = await box.snapshot({ url, path: "team" });
    await snapshot.load(["two.md", "absent.md"]);
    expect(snapshot.isLink("two.md")).toBe(true);
    expect(snapshot.read("two.md").toString()).toBe("A");
    expect(await textsOf(snapshot)).toMatchObject({
      "up.md": { error: "unsafe-path" },
      "absolute.md": { error: "unsafe-path" },
      "loop.md": { error: "unsafe-path" },
      "large.md": { error: "too-large" },
      "huge.md": { error: "too-large" },
    });
    expect(snapshot.read("large.md", 8 << 20)).toHaveLength(5 << 20);
  });

  test("one run asks once, and several runs share a store", async () => {
    const { box, server, url } = await served();
    await box.texts({ url });
    const once = server.requests;
    box.write({ store: null });
    const sources = box.opener();
    const open = async (path) => textsOf(await sources.open({ url, path }, await sources.pin({ url })));
    await Promise.all([open(), open(), open("team")]);
    expect(server.requests).toBe(2 * once);

    box.write({ store: null });
    const runs = await Promise.all(["team", ".", "team", ".", "team", "."].map((path) => box.texts({ url, path })));
    expect(runs.map((texts) => Object.keys(texts).length)).toEqual([2, 4, 2, 4, 2, 4]);
    expect(fs.readdirSync(box.path("store/tmp"))).toEqual([]);
  });

  test.each(["deleted", "truncated"])("recovers when any file of the store is %s", async (damage) => {
    const { box, url } = await served();
    const read = () => box.texts({ url, path: "team" });
    const expected = await read();
    fs.cpSync(box.path("store"), box.path("intact"), { recursive: true });
    for (const file of box.storeFiles()) {
      box.write({ store: null });
      fs.cpSync(box.path("intact"), box.path("store"), { recursive: true });
      const content = fs.readFileSync(file);
      fs.rmSync(file);
      if (damage === "truncated") fs.writeFileSync(file, content.subarray(0, content.length >> 1));
      expect(await read(), file).toEqual(expected);
      expect(await box.texts({ url, path: "team" }, undefined, { offline: true })).toEqual(expected);
    }
  });
});
