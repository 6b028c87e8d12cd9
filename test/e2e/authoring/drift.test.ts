import { expect, test } from "vitest";
import { node } from "../../support/nodes.js";
import { Folder, sandbox } from "../../support/sandbox.js";

const TREE = {
  "NODE.md": node("Root", "owners: [ada]"),
  "members/ada/NODE.md": node("Ada", "type: human"),
  "api/NODE.md": node("API", "paths: [src/api]"),
  "pay/NODE.md": node("Pay", "paths: [src/pay]\ndecisionLocksCode: true"),
};
const CODE = { "src/api/main.c": "api\n", "src/pay/main.c": "pay\n" };
const lines = (amount) => Array.from({ length: amount }, (_, at) => `line ${at}\n`).join("");

/** The repo, with its commits made on that day. */
const on = (day, repo) => new Folder(repo.root, { ...repo.env, GIT_COMMITTER_DATE: `${day}T12:00:00Z` });

function start(repo, day, files) {
  repo.git("init", "-q");
  on(day, repo).commit(files);
  return repo;
}

async function world(files = {}) {
  const box = sandbox();
  const source = start(box.sub("github/acme/tree.git"), "2020-01-10", { ...TREE, ...files });
  source.git("config", "uploadpack.allowFilter", "true");
  const project = start(box.sub("project"), "2020-01-01", CODE);
  await project.ok("add", "acme/tree");
  on("2020-01-11", project).commit();
  return { box, source, project, drift: (...flags) => project.json("verify", "--drift", ...flags) };
}

test("a node's age comes from the source's history, whenever it was pinned or moved", async () => {
  const { source, project, drift } = await world();
  expect(await project.run("verify", "--drift")).toMatchObject({ code: 0, stdout: "Found no drift in 4 nodes\n" });
  on("2020-02-01", project).commit({ "src/api/big.c": lines(500), "src/pay/big.c": lines(501) });
  on("2020-03-01", source).commit({
    "api/NODE.md": node("API", "paths: [src/api]", "It is big now.\n"),
    "pay/NODE.md": null,
    "money/NODE.md": TREE["pay/NODE.md"],
  });
  await project.ok("update");
  on("2020-03-02", project).commit({ "src/api/package-lock.json": lines(900) });
  expect(await drift("--offline")).toMatchObject({ exit: 5, findings: [{ code: "unchecked" }] });
  const result = await drift();
  expect(result).toMatchObject({ exit: 5 });
  expect(result.findings).toMatchObject([
    {
      kind: "tree-outdated",
      node: "tree:money/NODE.md",
      needsPerson: true,
      owners: ["ada"],
      evidence: { since: "2020-01-10", commits: 1, lines: 501, files: ["src/pay/big.c"] },
    },
  ]);
  expect(await drift("--offline")).toEqual(result);
});

test.each(["2999-01-01", "2020-02-31"])(
  "`lastReviewed` sets the day unless it is %s, and ten commits are much",
  async (unusable) => {
    const { project, drift } = await world({
      "api/NODE.md": node("API", "paths: [src/api]\nlastReviewed: 2020-02-01"),
      "pay/NODE.md": node("Pay", `paths: [src/pay]\nlastReviewed: ${unusable}`),
    });
    for (let day = 1; day <= 10; day++) {
      on(`2020-02-${String(day).padStart(2, "0")}`, project).commit({
        "src/api/main.c": `${day}`,
        "src/pay/main.c": `${day}`,
      });
    }
    expect((await drift()).findings).toMatchObject([
      { node: "tree:pay/NODE.md", code: "changed-code", needsPerson: false, evidence: { commits: 10 } },
      { node: "tree:pay/NODE.md", code: "unreadable-value" },
    ]);
  },
);

test("finds paths that are gone, busy folders with no node, unknown owners and dead soft links", async () => {
  const { project, drift } = await world({
    "web/NODE.md": node("Web", "owners: [zed]\npaths: [src/web, elsewhere/web]\nsoft_links: [/nope.md]"),
  });
  const moved = on("2020-02-01", project).commit({ "src/api/main.c": null, "src/http é/main.c": "api\n" });
  for (let day = 2; day <= 5; day++) {
    on(`2020-02-0${day}`, project).commit({ "src/http é/x/y.c": `${day}`, "src/calm/a.c": `${day}` });
  }
  expect((await drift()).findings).toMatchObject([
    { kind: "tree-stale", node: "tree:api/NODE.md", line: 3, needsPerson: false, evidence: { commit: moved } },
    { kind: "ownership-stale", message: "`zed` is not a member", needsPerson: true },
    { kind: "tree-wrong", severity: "note", evidence: { path: "src/web" } },
    { kind: "cross-domain-broken" },
    { kind: "code-not-synced", path: "src/http é", evidence: { commits: 5 } },
  ]);
  const { stdout } = await project.run("verify", "--drift");
  expect(stdout).toContain(
    `\`src/api\` is gone: ${moved.slice(0, 7)} moved \`src/api/main.c\` to \`src/http é/main.c\``,
  );
  expect(stdout).toContain("Found 4 drifts in 5 nodes, 1 for a person to decide");
});

test("a tree in the project is dated by the project's log, and a shallow clone fails", async () => {
  const box = sandbox();
  const repo = start(box.sub("repo"), "2020-01-01", {
    "app/src/api/main.c": "",
    "app/context/NODE.md": node("Root", "owners: [ada]\npaths: [src/api, src/**/*.sql]"),
  });
  const project = repo.sub("app");
  project.write({ "contexts.yml": 'version: "1"\n' });
  await project.ok("add", "./context");
  on("2020-02-01", repo).commit({ "app/src/api/main.c": lines(600) });
  expect((await project.json("verify", "--drift")).findings).toMatchObject([
    { path: "context/NODE.md", kind: "tree-wrong", severity: "error", evidence: { path: "src/**/*.sql" } },
    { path: "context/NODE.md", kind: "tree-outdated", evidence: { since: "2020-01-01", lines: 600 } },
  ]);
  box.git("clone", "-q", "--depth=1", repo.url, "shallow");
  const result = await box.sub("shallow/app").json("verify", "--drift");
  expect(result).toMatchObject({ exit: 3, error: { hint: expect.stringContaining("--unshallow") } });
});
