import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { TEAM_FILES } from "../../support/team-project.js";
import { converse, hasScript } from "../../support/terminal.js";

/** A bare `acme/team` with these git tags, and a clone of it that has one more commit and none of the tags. */
function released(...tags) {
  const box = sandbox();
  const seed = box.repo("seed", TEAM_FILES);
  for (const tag of tags) seed.git("tag", "-m", tag, tag);
  const remote = box.clone(seed, "github/acme/team.git", "--bare");
  const source = box.clone(remote, "source", "--no-tags");
  source.commit({ "root.md": "# Team\n\nUse spaces, and never tabs.\n" });
  return { box, remote, source };
}

test("a project with a range gets a published version by `update`", async () => {
  const { box, remote, source } = released("v1.9.0", "v1.10.0", "v2.0.0-rc.1", "nightly");
  const project = box.repo("project");
  await project.ok("add", "acme/team#^1.0.0");
  const before = remote.git("show-ref");
  const { stdout } = await source.ok("publish", "minor", "--dry-run");
  expect(stdout).toMatch(
    /^1 file changed since v1\.10\.0, \+\d+ tokens\n +changed +root\.md.*\nWould publish v1\.11\.0/,
  );
  expect(remote.git("show-ref")).toBe(before);
  expect(source.git("tag")).toBe("");

  expect(await source.json("publish", "minor")).toMatchObject({ exit: 0, published: true, tag: "v1.11.0" });
  const head = source.git("rev-parse", "HEAD");
  expect(remote.git("rev-parse", "main", "v1.11.0^{}")).toBe(`${head}\n${head}`);
  expect(remote.git("cat-file", "-t", "v1.11.0")).toBe("tag");
  expect(source.git("rev-parse", "v1.11.0", "origin/main")).toBe(remote.git("rev-parse", "v1.11.0", "main"));
  await project.ok("update");
  expect(project.read("AGENTS.md")).toContain("never tabs");
  expect((await source.json("publish", "patch")).error.message).toBe("this commit is already released as `v1.11.0`");
});

test("the next version counts local tags too, keeps their style, and starts from zero", async () => {
  const { source } = released();
  expect(await source.json("publish", "minor", "--dry-run")).toMatchObject({ tag: "v0.1.0", changes: { length: 4 } });
  source.git("tag", "3.2.1", "HEAD~");
  expect(await source.json("publish", "major", "--dry-run")).toMatchObject({ tag: "4.0.0", previous: "3.2.1" });
});

test("refuses a dirty tree, errors in the commit, a branch that is behind, and undoing a version", async () => {
  const { box, remote, source } = released("v1.0.0");
  const refusal = async () => {
    const { exit, error, findings } = await source.json("publish", "patch");
    expect(exit).toBe(5);
    expect(source.git("tag")).toBe("");
    return error?.message ?? findings.map(({ code }) => code);
  };
  source.write({ "draft.md": "" });
  expect(await refusal()).toBe("there are uncommitted changes: `draft.md`");

  source.commit({ "api.md": "Be kind.\u{e0041}\u{e0042}\n" });
  source.git("update-index", "--skip-worktree", "api.md");
  source.write({ "api.md": "Be kind.\n" });
  expect(await refusal()).toEqual(["hidden-text"]);

  const other = box.clone(remote, "other");
  other.commit();
  other.git("push", "-q", "origin", "HEAD:refs/tags/v2.0.0");
  expect(await refusal()).toContain("`v2.0.0`, is not in the history");
  other.git("push", "-q");
  expect(await refusal()).toBe("`main` is behind `origin`");
});

test("a remote that turns down the branch gets no tag, and none stays behind", async () => {
  const { remote, source } = released("v1.0.0");
  remote.write({ "hooks/update": '#!/bin/sh\ntest "$1" != refs/heads/main || { echo protected; exit 1; }\n' });
  fs.chmodSync(remote.path("hooks/update"), 0o755);
  const before = remote.git("show-ref");
  const { exit, error } = await source.json("publish", "patch");
  expect(exit).toBe(3);
  expect(error.message).toContain("protected");
  expect(remote.git("show-ref")).toBe(before);
  expect(source.git("tag")).toBe("");
});

test("signs the tag if git is set to", async () => {
  const { box, remote, source } = released("v1.0.0");
  box.write({
    gpg: "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED D\\n' >&2\necho '-----BEGIN PGP SIGNATURE-----'\n",
  });
  fs.chmodSync(box.path("gpg"), 0o755);
  source.git("config", "gpg.program", box.path("gpg"));
  source.git("config", "tag.forceSignAnnotated", "true");
  await source.ok("publish", "patch");
  expect(remote.git("cat-file", "tag", "v1.0.1")).toContain("BEGIN PGP SIGNATURE");
});

test.runIf(hasScript)("asks in a terminal, and a no publishes nothing", async () => {
  const { remote, source } = released("v1.0.0");
  const { screen } = await converse(source, "publish patch", { "Publish v1.0.1?": "\r" });
  expect(screen).toMatch(/changed +root\.md[^]*Nothing was published/);
  expect(remote.git("tag")).toBe("v1.0.0");
  await converse(source, "publish patch", { "Publish v1.0.1?": "y" });
  expect(remote.git("tag")).toBe("v1.0.0\nv1.0.1");
});
