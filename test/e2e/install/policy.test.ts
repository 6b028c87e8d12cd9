import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { gitServer } from "../../support/git-server.js";
import { codesOf, editLock, offering, world } from "../../support/trust.js";

const policyOf = (policy) => `policy: ${JSON.stringify(policy)}\n`;
const under = (policy) => world(offering(), { "contexts.yml": policyOf(policy) });

async function refusal(project, ...args) {
  const before = project.state();
  const { exit, error } = await project.json(...args);
  expect(exit).toBe(5);
  expect(error?.code).toBe("policy");
  expect(project.state()).toEqual(before);
  return error.message;
}

function makeKey(box, name) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", name, "-f", box.path(name)]);
  return {
    text: box.read(`${name}.pub`).trim(),
    flags: ["-c", "gpg.format=ssh", "-c", `user.signingKey=${box.path(name)}`],
  };
}

test("a source that is not allowed is never contacted, whether it is typed, listed or only locked", async () => {
  const { box, project } = under({ allowed_sources: "acme/*" });
  const server = await gitServer(box);
  const url = `${server.url}/github/acme/rules.git`;
  await refusal(project, "add", `${url}#main`);
  await project.ok("add", "acme/rules");

  editLock(project, ({ sources }) => Object.assign(sources.rules.request, { url }));
  await refusal(project, "install");
  expect(codesOf(await project.json("audit"))).toContain("source-not-allowed");
  project.write({ "contexts.yml": project.read("contexts.yml").replace("acme/rules", url) });
  for (const command of ["sync", "update"]) await refusal(project, command);
  expect(server.requests).toBe(0);
});

test("required sources are added one at a time, and cannot be removed", async () => {
  const { box, project } = under({ required_sources: ["acme/rules", "https://github.com/acme/security.git"] });
  box.github("acme/security", offering());
  expect(codesOf(await project.json("add", "acme/rules"))).toEqual(["source-required"]);
  await refusal(project, "install");
  await project.ok("add", "acme/security");
  await project.ok("install");
  expect(await refusal(project, "remove", "rules")).toContain("requires the source `acme/rules`");
});

test("without floating refs, only a commit, a git tag or an exact version will do", async () => {
  const { source, project } = under({ floating_refs: false });
  source.git("tag", "v1.0.0");
  source.git("branch", "v2.0.0");
  for (const wanted of ["", "#main", "#v2.0.0", "#^1.0.0"]) await refusal(project, "add", `acme/rules${wanted}`);
  expect(await refusal(project, "add", source.root)).toContain("a working tree");
  const commit = source.git("rev-parse", "HEAD");
  for (const wanted of [commit, commit.slice(0, 10), "1.0.0", "v1.0.0"]) {
    await project.ok("add", `acme/rules#${wanted}`);
    await project.ok("install", "--offline");
  }
});

test("a commit must be signed by one of the signers", async () => {
  const { box, source, project } = world();
  const [ann, eve] = [makeKey(box, "ann"), makeKey(box, "eve")];
  project.write({ "contexts.yml": policyOf({ signed: "commits", signers: [ann.text] }) });
  expect(await refusal(project, "add", "acme/rules")).toContain("is not signed");
  source.git(...ann.flags, "commit", "-S", "--allow-empty", "-m", "Good");
  await project.ok("add", "acme/rules");
  await project.ok("install", "--offline");

  source.git(...eve.flags, "commit", "-S", "--allow-empty", "-m", "Bad");
  expect(await refusal(project, "update")).toContain("no good signature by a trusted key");
  editLock(project, ({ sources }) => Object.assign(sources.rules, { commit: source.git("rev-parse", "HEAD") }));
  box.write({ store: null });
  await refusal(project, "install");
});

test("a git tag must be signed under its own name, by a key that git trusts", async () => {
  const { box, source, project } = under({ signed: "tags" });
  const ann = makeKey(box, "ann");
  source.git(...ann.flags, "tag", "-s", "-m", "One", "v1.0.0");
  await refusal(project, "add", "acme/rules#^1.0.0");
  box
    .write({ signers: `ann ${ann.text}\n` })
    .git("config", "--global", "gpg.ssh.allowedSignersFile", box.path("signers"));
  expect(await refusal(project, "add", "acme/rules")).toContain("not pinned to a git tag");
  await project.ok("add", "acme/rules#^1.0.0");
  await project.ok("install", "--offline");

  source.git("update-ref", "refs/tags/v1.1.0", "refs/tags/v1.0.0");
  expect(await refusal(project, "update")).toContain("another name");
  source.git("tag", "v1.2.0", "HEAD");
  expect(await refusal(project, "update")).toContain("is not signed");
});

test("a source's policy binds nobody, until `audit --policy` names it", async () => {
  const files = offering();
  files["contexts.yml"] += policyOf({ floating_refs: false });
  const { project } = world(files);
  await project.ok("add", "acme/rules");
  await project.ok("audit");

  project.write({
    "acme/rules/contexts.yml": policyOf({ floating_refs: true }),
    "org.yml": policyOf({ required_sources: "acme/security" }),
  });
  expect(codesOf(await project.json("audit", "--policy", "acme/rules#main"))).toEqual(["floating-ref"]);
  expect(codesOf(await project.json("audit", "--policy", "org.yml"))).toEqual(["source-required"]);
  for (const empty of ["contexts.yml", "gone.yml"]) {
    expect((await project.run("audit", "--policy", empty)).code).toBe(2);
  }
});

test.each([{ allowed_source: "acme/*" }, { allowed_sources: ["acme"] }, { allowed_sources: [] }, { signed: true }])(
  "the faulty policy %j is an error, not an open door",
  async (policy) => {
    expect((await under(policy).project.json("add", "acme/rules")).error.code).toBe("invalid-manifest");
  },
);
