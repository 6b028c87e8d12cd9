import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { gitServer } from "../../support/git-server.js";
import { branchesOf, hook, proposed, RULE_FILES, RULES, TREE, withSource } from "../../support/proposals.js";
import { sandbox } from "../../support/sandbox.js";
import { transcript } from "../../support/shop-project.js";
import { changesNothing } from "../../support/team-project.js";

async function edited(files = RULE_FILES) {
  const world = await withSource(files);
  world.project.append("pay/AGENTS.md", "\nRound down.\n");
  return world;
}

describe("the commit", () => {
  test("stands on the pin, and names its author, the owners and an origin without secrets", async () => {
    const { source, project } = await edited(TREE);
    const pinned = source.git("rev-parse", "HEAD");
    source.commit({ "later.md": "# Later\n" });
    project.git("config", "user.email", "me@work.example");
    project.git("remote", "add", "origin", "https://me:s3cret@git.example/shop/web.git?token=s3cret");
    expect(
      (await transcript(project, "propose", "-m", "Round down\n\nBanks do.")).replaceAll(/-[\da-f]{8}\b/g, "-<id>"),
    ).toMatchInlineSnapshot(`
      "exit 0
      Pushed \`payments/NODE.md\` to \`acme/kb\`, as \`contexts/payments-<id>\`
        Owners: \`bob\`, \`acme/pay\`
        Open a pull request at https://github.com/acme/kb/compare/main...contexts/payments-<id>?expand=1
      Installed \`pay/AGENTS.md\` again; once the branch is merged, \`contexts update\` brings the change"
    `);
    expect(source.git("log", "-1", "--format=%P %ae %ce%n%B", branchesOf(source)[0])).toBe(
      `${pinned} me@work.example me@work.example\nRound down\n\nBanks do.\n\n` +
        `Owners: @bob, @acme/pay\nOrigin: git.example/shop/web@${project.git("rev-parse", "HEAD")}`,
    );
  });

  test("is signed if the project's are, and shows no folder of this machine", async () => {
    const { box, source, project } = await edited();
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", box.path("key")]);
    project.git("remote", "add", "origin", box.path("origin"));
    project.git("config", "commit.gpgSign", "yes");
    project.git("config", "gpg.format", "ssh");
    project.git("config", "user.signingKey", box.path("absent"));
    await changesNothing(project, 1, "propose");
    project.git("config", "user.signingKey", box.path("key"));
    await project.ok("propose");
    const commit = source.git("cat-file", "commit", branchesOf(source)[0]);
    expect(commit).toContain("BEGIN SSH SIGNATURE");
    expect(commit).toMatch(/Origin: [\da-f]{40}$/);
  });

  test("minds `path`, modes and symlinks, over HTTP from a filtered store that it leaves alone", async () => {
    const box = sandbox();
    const source = box.repo("served/mono", {
      "code/main.c": "int main;\n",
      "kb/contexts.yml": RULE_FILES["contexts.yml"],
      "kb/rules.md": { link: "real/rules.md" },
      "kb/real/rules.md": RULES,
    });
    fs.chmodSync(source.path("kb/real/rules.md"), 0o755);
    source.commit();
    source.git("config", "http.receivePack", "true");
    const server = await gitServer(box.sub("served"), { filter: true, credentials: "me:s3cret" });
    const url = `${server.urlWith("me:s3cret")}/mono`;
    const project = box.repo("project", { "contexts.yml": `sources:\n  kb: { url: "${url}", path: kb }\n` });
    await project.ok("sync");
    source.commit({ "code/main.c": "int later;\n" });
    const store = box.sub("store/git").state();
    project.append("AGENTS.md", "More.\n");
    const { stdout } = await project.ok("propose");
    expect(stdout).toMatch(/Ask for `contexts\/\S+` to be merged into `main`/);
    expect(stdout).not.toContain("s3cret");
    expect(proposed(source)).toEqual({ "kb/real/rules.md": `${RULES}More.\n` });
    expect(source.git("ls-tree", branchesOf(source)[0], "kb/real/rules.md")).toMatch(/^100755/);
    expect(box.sub("store/git").state()).toEqual(store);
  });
});

describe("the edit", () => {
  test("stays when the push fails, and goes with the next run", async () => {
    const { source, project } = await edited();
    hook(source, "pre-receive", "echo read-only today >&2; exit 1");
    const { stderr } = await changesNothing(project, 3, "propose");
    expect(stderr).toMatch(/read-only today.*--patch/s);
    hook(source, "pre-receive", "exit 0");
    await project.ok("propose");
    expect(project.read("pay/AGENTS.md")).toBe(RULES);
  });

  test("stays when its file changes during the push", async () => {
    const { source, project } = await edited();
    hook(source, "pre-receive", `echo Later. >> '${project.path("pay/AGENTS.md")}'`);
    expect(await project.json("propose")).toMatchObject({ restored: [], findings: [{ code: "kept" }] });
    expect(project.read("pay/AGENTS.md")).toBe(`${RULES}\nRound down.\nLater.\n`);
  });

  test("finds its earlier branch, unless that no longer holds it", async () => {
    const { source, project } = await edited();
    const [first] = (await project.json("propose")).proposals;
    project.append("pay/AGENTS.md", "\nRound down.\n");
    expect((await project.json("propose", "-m", "Again")).proposals).toEqual([first]);
    source.git("branch", "-f", first.branch, "main");
    project.append("pay/AGENTS.md", "\nRound down.\n");
    await project.ok("propose");
    expect(source.git("show", `${first.branch}-2:rules.md`)).toContain("Round down.");
  });
});

describe("the pull request", () => {
  const PULL = { html_url: "https://github.com/acme/kb/pull/7" };

  /** `answers` are by method. */
  async function github(answers) {
    const requests = [];
    const server = http.createServer((request, response) => {
      const { method, url, headers } = request;
      void (method === "POST" ? json(request) : Promise.resolve()).then((body) => {
        requests.push({ method, url, token: headers.authorization, body });
        const [status, answer] = answers[method];
        response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
      });
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
    return { requests, env: { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}/api/v3`, GH_TOKEN: "dummy" } };
  }

  test("is opened against the branch that the project follows", async () => {
    const { source, project } = await withSource(TREE);
    source.git("branch", "stable");
    await project.ok("add", "acme/kb#stable");
    project.append("pay/AGENTS.md", "\nRound down.\n");
    const { requests, env } = await github({ POST: [201, PULL] });
    expect((await project.runWith({ env }, "propose", "-m", "Round")).stdout).toContain(
      `Pull request: ${PULL.html_url}`,
    );
    const body = { title: "Round", base: "stable", head: branchesOf(source)[0], body: expect.stringContaining("@bob") };
    expect(requests).toEqual([{ method: "POST", url: "/api/v3/repos/acme/kb/pulls", token: "token dummy", body }]);
  });

  test.each([
    [
      "is found if it is open already",
      { POST: [422, { message: "Validation Failed" }], GET: [200, [PULL]] },
      /pull\/7/,
    ],
    ["is left to the user if GitHub refuses", { POST: [403, { message: "No access" }] }, /No access.*\/compare\/main/s],
  ])("%s", async (_, answers, said) => {
    const { project } = await edited();
    const { code, stdout, stderr } = await project.runWith({ env: (await github(answers)).env }, "propose");
    expect(stderr + stdout).toMatch(said);
    expect(code).toBe(0);
    expect(project.read("pay/AGENTS.md")).toBe(RULES);
  });

  test("is not asked of one host's API for a repository of another", async () => {
    const { box, source, project } = await withSource(RULE_FILES);
    box.git("config", "--global", "--add", `url.${box.url}/github/.insteadOf`, "https://git.example/");
    project.write({ "contexts.yml": "sources:\n  kb: { url: https://git.example/acme/kb.git }\n" });
    await project.ok("sync");
    project.append("AGENTS.md", "More.\n");
    const { requests, env } = await github({ POST: [201, PULL] });
    await project.runWith({ env }, "propose");
    expect(requests).toEqual([]);
    expect(branchesOf(source)).toHaveLength(1);
  });
});
