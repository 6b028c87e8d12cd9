import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { ownedRepo } from "../../support/runs.js";
import { sandbox } from "../../support/sandbox.js";
import { checkoutStates, historyOf, start } from "../../support/tasks.js";
import { converse, hasScript } from "../../support/terminal.js";

const checking = (command) => `agents:\n  ann: { checks: [${JSON.stringify(command)}] }\n`;

async function refused(home, work, ...flags) {
  const before = checkoutStates(home, work);
  const { exit, needsHuman, error } = await work.json("task", "complete", ...flags);
  expect(exit).toBe(5);
  expect(checkoutStates(home, work)).toEqual(before);
  return error ?? needsHuman[0];
}

describe("a merge", () => {
  test("takes committed and uncommitted work, records it, and clears up", async () => {
    const { home } = await ownedRepo(checking("test -f src/cart/b"));
    const work = await start(home, "ann");
    work.commit({ "src/cart/a": "a" }, "Add a\n\nBecause.");
    work.write({ "src/cart/b": "b" });
    home.commit({ later: "" });
    home.write({ "src/search/main.txt": "my edit\n" });
    const before = checkoutStates(home, work);
    expect((await work.ok("task", "complete", "--dry-run")).stdout).toBe(
      "Would run `test -f src/cart/b`\nWould merge 2 files of `ann-add-coupons` into `main`\n",
    );
    expect(checkoutStates(home, work)).toEqual(before);
    const { stdout } = await work.sub("src/cart").ok("task", "complete");
    expect(stdout).toMatch(/^Merged 2 files of `ann-add-coupons` into `main` as \w{7}; 1 gate passed\n/);
    expect(stdout).toContain(`cd ${home.root}`);
    expect(historyOf(home)).toMatchObject({
      agents: { ann: { merged: 1, last: "ann-add-coupons" } },
      history: [
        { files: ["src/cart/a", "src/cart/b"], gates: ["test -f src/cart/b"], commit: home.git("rev-parse", "HEAD^2") },
      ],
    });
    expect(home.git("log", "-1", "--format=%B", "HEAD^2")).toContain("Add coupons\n\n* Add a\n\nBecause.");
    expect(home.git("status", "--porcelain")).toBe(" M src/search/main.txt");
    expect(fs.existsSync(work.root)).toBe(false);
    expect(home.git("branch", "--format=%(refname:short)")).toBe("main");
  });

  test("has neither a committed TASK.md nor what a later commit undid, and `check` passes too", async () => {
    const { home } = await ownedRepo();
    const work = await start(home, "ann");
    work.git("add", "-f", "TASK.md");
    expect(await work.json("check", "--agent", "ann", "--staged")).toMatchObject({ exit: 0, changed: [] });
    work.commit({ "src/cart/a": "a", "secret.txt": "s" });
    work.commit({ "secret.txt": null });
    expect(await work.json("check", "--agent", "ann")).toMatchObject({ exit: 0, changed: ["src/cart/a"] });
    await home.ok("task", "complete", "ann");
    expect(home.git("rev-list", "--objects", "--all")).not.toMatch(/TASK|secret/);
  });

  test("goes to the task's base, whatever is checked out, and from the branch if the worktree is gone", async () => {
    const { home } = await ownedRepo();
    const work = await start(home, "ann");
    work.commit({ "src/cart/a": "a" });
    fs.rmSync(work.root, { recursive: true });
    home.git("switch", "-qc", "other");
    await home.ok("task", "complete");
    expect(home.git("show", "main:src/cart/a")).toBe("a");
    expect(home.has("src/cart/a")).toBe(false);
    expect(home.git("branch", "--format=%(refname:short)")).toBe("main\nother");
  });

  test("takes the files of a worktree whose branch was deleted", async () => {
    const { home } = await ownedRepo();
    const work = await start(home, "ann");
    work.commit({ "src/cart/a": "a" });
    home.git("update-ref", "-d", "refs/heads/contexts/ann-add-coupons");
    expect(await work.json("task", "complete")).toMatchObject({ exit: 0, changed: ["src/cart/a"] });
  });

  test("keeps a worktree with ignored files that someone made, but not for those of `setup`", async () => {
    const setup = "orchestration: { setup: 'mkdir -p dist && touch dist/a' }\n";
    const { home } = await ownedRepo(setup, { ".gitignore": ".env\ndist\nnode_modules\n" });
    const [plain, precious] = [await start(home, "ann"), await start(home, "bob")];
    await plain.write({ "src/cart/a": "a", "node_modules/a": "" }).ok("task", "complete");
    expect(fs.existsSync(plain.root)).toBe(false);
    const { stdout } = await precious.write({ "src/search/a": "a", "new/.env": "s" }).ok("task", "complete");
    expect(stdout).toContain("git does not hold `new/.env`");
    expect((await home.run("task", "drop", "bob")).code).toBe(5);
    expect(await precious.write({ "new/.env": null }).json("task", "drop")).toMatchObject({ exit: 0, state: "merged" });
  });

  test("keeps a worktree that changed while the gates ran, and checks again if the base moved", async () => {
    const { home } = await ownedRepo(
      checking(
        'echo late > "$WORK/src/cart/late"; cd "$MAIN"; test -f moved || { touch moved; git add moved; git commit -qm Move; }',
      ),
    );
    const work = (await start(home, "ann")).write({ "src/cart/a": "a" });
    const { code, stderr } = await work.runWith({ env: { WORK: work.root, MAIN: home.root } }, "task", "complete");
    expect(code).toBe(0);
    expect(stderr).toContain("checked again");
    expect(home.has("moved")).toBe(true);
    expect(home.has("src/cart/late")).toBe(true);

    const second = (await start(home, "ann", "More")).write({ "src/cart/late": "early" });
    await second.runWith({ env: { WORK: second.root, MAIN: home.root } }, "task", "complete");
    expect(home.read("src/cart/late")).toBe("early");
    expect(second.read("src/cart/late")).toBe("late\n");
  });

  test("of several tasks at once has them all", async () => {
    const { home } = await ownedRepo(checking("sleep 0.3"));
    const works = [];
    for (const name of "abc") works.push((await start(home, "ann", name)).write({ [`src/cart/${name}`]: name }));
    await Promise.all(works.map((work) => work.ok("task", "complete")));
    expect(["a", "b", "c"].map((name) => home.read(`src/cart/${name}`))).toEqual(["a", "b", "c"]);
    expect(historyOf(home).agents.ann.merged).toBe(3);
    expect(home.git("status", "--porcelain")).toBe("");
  });

  test("that was killed before its record was saved is not made twice", async () => {
    const { home } = await ownedRepo("", { ".gitignore": ".env\n" });
    const work = (await start(home, "ann")).write({ "src/cart/a": "a", ".env": "" });
    const file = ".git/contexts/runs/ann-add-coupons/run.json";
    const record = home.read(file);
    const { commit } = await work.json("task", "complete");
    expect(await home.write({ [file]: record }).json("task", "complete")).toMatchObject({ exit: 0, commit });
  });

  test("keeps the history out of git under `commit: none`", async () => {
    const box = sandbox();
    box.github("acme/tree", { "NODE.md": "---\ntitle: Shop\nowners: [ann]\npaths: [src]\n---\n# Shop\n" });
    const home = box.repo("project", { "src/a": "" });
    await home.ok("add", "acme/tree", "--private");
    await (await start(home, "ann")).write({ "src/a": "a" }).ok("task", "complete");
    await home.ok("sync");
    expect(home.git("ls-files")).toBe("src/a");
    expect(home.git("status", "--porcelain")).toBe("");
    expect(historyOf(home).agents.ann.merged).toBe(1);
  });
});

describe("a refusal leaves everything as it was", () => {
  test("for a change outside the approved boundary, a nested repo, or no work", async () => {
    const { home } = await ownedRepo();
    const work = await start(home, "ann");
    expect((await refused(home, work)).message).toContain("has no change");
    home.commit({ "contexts.yml": `${home.read("contexts.yml")}agents:\n  ann: { allow: ["**"] }\n` });
    work.write({ "src/cart/a": "a", "src/search/main.txt": "mine" }).git("add", "src/cart");
    expect(await refused(home, work)).toMatchObject({ kind: "violation", details: [expect.stringContaining("`bob`")] });
    work.git("checkout", "src/search");
    work.sub("src/cart/lib").git("init", "-q");
    expect((await refused(home, work)).details[0]).toContain("git repository of its own");
  });

  test("for a gate, which sees the base's tip and no ignored file", async () => {
    const { home } = await ownedRepo(checking("! ls poison || test -f cure"), { ".gitignore": "cure\n" });
    const work = (await start(home, "ann")).write({ "src/cart/a": "a", cure: "" });
    home.commit({ poison: "" });
    expect(await refused(home, work)).toMatchObject({
      kind: "gate",
      details: ["poison", expect.stringContaining("output.log")],
    });
  });

  test("for an interruption during a gate", async () => {
    const { home } = await ownedRepo(checking("kill -INT $PPID; sleep 20"));
    const work = (await start(home, "ann")).write({ "src/cart/a": "a" });
    const before = checkoutStates(home, work);
    const worktrees = home.git("worktree", "list");
    expect((await work.run("task", "complete")).code).toBe(130);
    expect(checkoutStates(home, work)).toEqual(before);
    expect(home.git("worktree", "list")).toBe(worktrees);
  });

  test("for a conflict, until it is resolved in the worktree", async () => {
    const { home } = await ownedRepo();
    const work = await start(home, "ann");
    work.commit({ "src/cart/main.txt": "mine\n" });
    await (await start(home, "ann", "Other")).write({ "src/cart/main.txt": "theirs\n" }).ok("task", "complete");
    home.commit({ "src/search/main.txt": "later\n" });
    expect(await refused(home, work)).toMatchObject({ kind: "conflict", details: ["`src/cart/main.txt`"] });
    expect((await work.run("task", "complete")).stdout).toContain("git merge main");
    expect(() => work.git("merge", "main")).toThrow("git merge");
    expect((await refused(home, work)).kind).toBe("conflict");
    work.git("add", "-A");
    expect((await refused(home, work)).kind).toBe("conflict");
    work.write({ "src/cart/main.txt": "both\n" });
    expect(await work.json("task", "complete")).toMatchObject({ exit: 0, changed: ["src/cart/main.txt"] });
    expect(home.read("src/cart/main.txt")).toBe("both\n");
    expect(historyOf(home).agents.ann.merged).toBe(2);
    expect(fs.existsSync(work.root)).toBe(false);
  });

  test("for an edit in the checkout that the merge would overwrite, and for a rewritten base", async () => {
    const { home } = await ownedRepo();
    home.commit({ "oops.txt": "" });
    const work = await start(home, "ann");
    work.commit({ "src/cart/a": "a" });
    expect((await refused(home.write({ "src/cart/a": "mine" }), work)).code).toBe("edited");
    home.write({ "src/cart/a": null }).git("reset", "-q", "--hard", "HEAD^");
    const { hint } = await refused(home, work);
    work.git(...hint.match(/`git (.*)`/)[1].split(" "));
    await work.ok("task", "complete");
    expect(home.has("oops.txt")).toBe(false);
  });

  test("for an exception that another task's merge has ended", async () => {
    const { home } = await ownedRepo("agents:\n  ann: { allow_until_first_merge: [wiring/] }\n");
    const [first, second] = [await start(home, "ann", "a"), await start(home, "ann", "b")];
    await first.write({ "wiring/a": "" }).ok("task", "complete");
    expect((await refused(home, second.write({ "wiring/b": "" }))).kind).toBe("violation");
  });
});

describe("a person's yes", () => {
  test("is needed under a locked decision, and neither `-y` nor an agent gives it", async () => {
    const { home } = await ownedRepo();
    const work = (await start(home, "cy")).write({ "src/ledger/a": "a" });
    expect((await refused(home, work, "-y")).kind).toBe("approval");
    for (const env of [{ CONTEXTS_WORKER: "w" }, { CONTEXTS_AGENT: "cy" }]) {
      expect((await work.runWith({ env }, "task", "complete", "--approve")).code).toBe(2);
    }
    await work.ok("task", "complete", "--approve");
    expect(home.has("src/ledger/a")).toBe(true);
  });

  test("comes before a changed script is run, and holds for those very files", async () => {
    const { box, home } = await ownedRepo(checking("sh src/cart/t.sh"), { "src/cart/t.sh": "true\n" });
    const work = (await start(home, "ann")).write({ "src/cart/t.sh": `touch '${box.path("ran")}'; false\n` });
    expect((await refused(home, work)).kind).toBe("approval");
    expect(box.has("ran")).toBe(false);
    expect((await refused(home, work, "--approve")).kind).toBe("gate");
    expect((await refused(home, work)).kind).toBe("gate");
    expect((await refused(home, work.write({ "src/cart/t.sh": "exit 0\n" }))).kind).toBe("approval");
  });

  test.runIf(hasScript)("is asked for in a terminal", async () => {
    const { home } = await ownedRepo();
    (await start(home, "cy")).write({ "src/ledger/a": "a" });
    expect((await converse(home, "task complete", { "Allow that?": "\r" })).code).toBe(5);
    expect((await converse(home, "task complete", { "Allow that?": "y" })).code).toBe(0);
  });
});
