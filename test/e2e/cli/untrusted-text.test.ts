import { expect, test } from "vitest";
import { gitServer } from "../../support/git-server.js";
import { withoutText } from "../../support/team-project.js";
import { editLock, offering, world } from "../../support/trust.js";

const CONTROL = /[^\P{Cc}\n\t]|[\u202a-\u202e]/u;

async function outputsOf(folder, commands) {
  const outputs = [];
  for (const command of commands) {
    const { stdout, stderr } = await folder.run(...[command].flat(), "--verbose");
    outputs.push(stdout + stderr);
  }
  return outputs.join("");
}

test("titles, tags, refs and file names do not drive the terminal", async () => {
  const { source, project } = world({
    "contexts.yml": 'tags:\n  "t\\e]0;x\\a":\n    mappings:\n      ".":\n        context_source: a.md\n',
    "NODE.md": '---\ntitle: "Root\\e[2J"\nowners: ["a\\e[31m"]\n---\nBody\u001b[2J\u009b2J\rover\n',
    "a.md": "# A\u001b[1A\n",
    "b\u001b[2J.md": "# B\n",
  });
  source.git("tag", "v\u009b2J\u202e");
  const refused = await outputsOf(project, [["add", "acme/rules"]]);
  expect(refused).toContain("a\\u001b[31m");
  const inSource = await outputsOf(source, ["verify", "tree", "audit"]);
  source.commit({ "NODE.md": source.read("NODE.md").replace(/owners.*/, "owners: [a]") });
  const output = await outputsOf(project, [
    ["add", "acme/rules#nope"],
    ["add", "acme/rules", "--dry-run"],
    ["add", "acme/rules"],
    ["update", "--tag", "nope"],
    ["why", "."],
    ["context", "."],
    ["list", "--json"],
    "list",
    "tree",
    "status",
    "audit",
  ]);
  expect(output).toContain("\\u001b[2J");
  expect(output).toContain("v\\u009b2J\\u202e");
  expect(refused + inSource + output).not.toMatch(CONTROL);
});

test("what a server says does not drive the terminal", async () => {
  const { box, project } = world();
  box.write({ "ssh.sh": "printf 'Go away\\033[2J\\033]0;x\\007\\n' >&2; exit 1\n" });
  const env = { GIT_SSH_COMMAND: `sh ${box.path("ssh.sh")}` };
  const { code, stderr } = await project.runWith({ env }, "add", "ssh://127.0.0.1/rules", "--verbose");
  expect(code).toBe(3);
  expect(stderr).toContain("Go away");
  expect(stderr).not.toMatch(CONTROL);
});

test("a ref or folder that looks like an option is only a name", async () => {
  const { box, source, project } = world({ "--output=x/NODE.md": "# Root\n" });
  const ref = "--upload-pack=false";
  source.git("update-ref", `refs/tags/${ref}`, "HEAD");
  await project.ok("add", `acme/rules#${ref}`, "--path=--output=x");
  box.write({ store: null });
  await project.ok("audit");
  project.append("contexts.yml", "policy: { signed: tags }\n");
  expect((await project.json("install")).error.message).toContain(`\`${ref}\` is not signed`);
});

test("no URL or commit of a manifest or a lock runs a command, even where git would allow it", async () => {
  const { box, project } = world();
  await project.ok("add", "acme/rules");
  project.commit();
  box.git("config", "--global", "protocol.ext.allow", "always");
  const mark = box.path("ran");
  const urls = [
    `ext::touch ${mark}`,
    "fd::0",
    `--upload-pack=touch ${mark}:x`,
    `ssh://-oProxyCommand=touch\${IFS}ran/x`,
  ];
  for (const url of urls) {
    project.git("checkout", "-q", ".");
    project.write({ "contexts.yml": project.read("contexts.yml").replace("acme/rules", JSON.stringify(url)) });
    expect((await project.run("sync")).code).toBe(2);
    project.git("checkout", "-q", ".");
    editLock(withoutText(project), ({ sources }) => Object.assign(sources.rules.request, { url }));
    expect((await project.run("audit")).code).not.toBe(0);
    expect((await project.run("install")).code).not.toBe(0);
  }
  project.git("checkout", "-q", ".");
  editLock(project, ({ sources }) => Object.assign(sources.rules, { commit: `--upload-pack=touch ${mark}` }));
  expect((await project.run("audit")).code).not.toBe(0);
  expect(box.has("ran")).toBe(false);
  expect(project.has("ran")).toBe(false);
});

test("credentials reach no file, message or log", async () => {
  const files = offering();
  files["contexts.yml"] += "policy: { floating_refs: true }\n";
  const { box, project } = world(files);
  const secret = ["open", "sesame", "42"].join("");
  const server = await gitServer(box, { credentials: `ann:${secret}` });
  const at = (userinfo, repo = "rules") => `${server.urlWith(userinfo)}/github/acme/${repo}.git`;
  const url = at(`ann:${secret}`);
  const output = await outputsOf(project, [
    ["add", at(`ann:${secret}x`)],
    ["add", at(secret)],
    ["add", at(`ann:${secret}`, "gone")],
    ["add", `${url}#nope`],
    ["add", url.replace("http", "nohelper::http")],
    ["add", url.replace("http://ann:", "nohelper+http://")],
    ["add", url, "--json"],
    ["audit", "--policy", url, "--sbom"],
    ["audit", "--policy", at(`ann:${secret}`, "gone")],
    ["remove", url.replace("rules", "gone")],
    ["update", url.replace("rules", "gone")],
    "update",
    "list",
    "status",
  ]);
  expect(project.read("AGENTS.md")).toBe("# Rules\n");
  expect(output.split("\n").filter((line) => line.includes(secret))).toEqual([]);
  expect(JSON.stringify(box.state())).not.toContain(secret);

  project.write({ "contexts.yml": project.read("contexts.yml").replace(server.url, server.urlWith(`ann:${secret}`)) });
  const listed = await outputsOf(project, ["update", "sync", "list", ["status", "--remote"], ["audit", "--sbom"]]);
  expect(listed).toContain("holds credentials");
  project.append("contexts.yml", "policy: { allowed_sources: acme/* }\n");
  expect(listed + (await outputsOf(project, ["sync", "install", "audit"]))).not.toContain(secret);
  expect(JSON.stringify({ ...box.state(), "project/contexts.yml": undefined })).not.toContain(secret);
});
