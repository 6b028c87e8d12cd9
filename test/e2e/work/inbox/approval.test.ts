import { expect, test } from "vitest";
import { inboxProject, reply } from "../../../support/inbox.js";

const node = (owner, body) => `---\ntitle: Cart\nowners: [${owner}]\npaths: [src/cart]\n---\n# Cart\n\n${body}\n`;
const write = (text) => ({ result: { route: "write", summary: "Cap carts", node: "cart/NODE.md", text } });
const branches = (box) => box.sub("github/acme/tree.git").git("branch", "--list", "contexts/*").trim();

test("a reply on a public repo is posted only once that very text is approved", async () => {
  const { home, github, script, pollOnce } = await inboxProject();
  github.public.push("acme/shop");
  script(reply("First."), reply("Second."), reply("Third."));
  const issue = github.open("ann", "@agent?");
  const [first] = (await pollOnce()).items;
  expect(first).toMatchObject({ state: "human", needsHuman: true, question: { kind: "reply", text: "First." } });
  expect((await home.ok("inbox")).stdout).toContain(
    `│ First.\n  answer with \`contexts approve ${first.run} ${first.question.need}\``,
  );

  issue.comment("ann", "I meant the cart.");
  const [second] = (await pollOnce()).items;
  expect((await home.json("approve", first.run, first.question.need)).exit).toBe(2);
  await home.ok("approve", second.run, "--deny");
  const [denied] = (await pollOnce()).items;
  expect(denied.reason).toBe("its reply was denied");
  expect(denied.question).toBeUndefined();
  expect(issue.replies()).toEqual([]);

  issue.comment("ann", "Once more.");
  const [third] = (await pollOnce()).items;
  issue.comment("stranger", "Any news?");
  await pollOnce();
  expect((await home.ok("approve", third.run, third.question.need)).stdout).toContain("contexts inbox run");
  expect(await home.json("inbox", "status")).toMatchObject({ needsHuman: 0, items: [{ answer: "approved" }] });
  await pollOnce();
  expect(issue.replies()).toEqual([expect.stringMatching(/^Third\.\n/)]);
  expect(issue.labels()).toEqual(["bug", "github-scan:done"]);
});

test("a fork's commit is fetched and run only once it is approved, and with the default branch's settings", async () => {
  const { box, agent, home, origin, github, script, pollOnce } = await inboxProject();
  script(reply("Fine.", { sh: 'cat src/cart/main.txt > "$RUNNER_FOLDER/seen"' }));
  const fork = box.clone(origin, "fork");
  const pull = github.open("stranger", "A change");
  function push(text) {
    const manifest = `${home.read("contexts.yml")}orchestration: { setup: "touch ${box.path("ran")}" }\n`;
    const commit = fork.commit({ "src/cart/main.txt": text, "contexts.yml": manifest });
    fork.git("push", "-q", "origin", "HEAD:refs/pull/1/head");
    pull.push(commit, "stranger/shop");
    return commit;
  }
  const harmless = push("harmless");
  pull.comment("ann", "@agent review this");
  const [first] = (await pollOnce()).items;
  expect(first.question).toMatchObject({ kind: "fork", commit: harmless });
  await home.ok("approve", first.run);
  const swapped = push("swapped");
  const [second] = (await pollOnce()).items;
  expect(second.question.commit).toEqual(swapped);
  expect(second.answer).toBeUndefined();
  expect(agent.calls()).toEqual([]);
  expect(() => home.git("cat-file", "-t", swapped)).toThrow("could not get object");

  await home.ok("approve", second.run);
  await pollOnce();
  expect(agent.read("seen")).toBe("swapped");
  expect(box.has("ran")).toBe(false);
  expect(pull.replies()).toHaveLength(1);
});

test("`write` proposes a node's new text, or an edit of installed text", async () => {
  const { box, github, script, pollOnce } = await inboxProject();
  script(write(node("ann", "At most 50 lines.")), {
    sh: 'echo "- Stem words." >> src/search/AGENTS.md',
    print: "GITHUB_SCAN_RESULT: status=handled route=write summary=Stem words",
  });
  const issues = [github.open("ann", "@agent note the cap"), github.open("ann", "@agent note stemming")];
  expect(await pollOnce()).toMatchObject({ exit: 0, needsHuman: 0 });
  const [cart, search] = branches(box).split(/\s+/);
  const tree = box.sub("github/acme/tree.git");
  expect(`${tree.git("show", `${cart}:cart/NODE.md`)}\n`).toBe(node("ann", "At most 50 lines."));
  expect(tree.git("show", `${search}:search/NODE.md`)).toContain("- Stem words.");
  expect(issues[0].replies()[0]).toMatch(/^Cap carts\n\nProposed in https:\/\/github.com\/acme\/tree\/pull\/99\./);
});

test("a change of owners goes to a person, and a proposal to a public source waits for approval", async () => {
  const { box, home, github, script, pollOnce } = await inboxProject();
  github.public.push("acme/tree");
  script(write(node("mallory", "Rules of Cart.")), write(node("ann", "At most 50 lines.")));
  github.open("ann", "@agent hand it over");
  const issue = github.open("ann", "@agent note the cap");
  const [owners, cap] = (await pollOnce()).items.sort((a, b) => a.id.localeCompare(b.id));
  expect(owners.reason).toContain("ownership");
  expect(owners.question).toBeUndefined();
  expect(cap.question).toMatchObject({ kind: "proposal", text: expect.stringContaining("+At most 50 lines.") });
  expect(branches(box)).toBe("");
  expect((await home.json("approve", owners.run)).exit).toBe(2);
  await home.ok("approve", cap.run);
  await pollOnce();
  expect(branches(box)).toMatch(/^contexts\/cart-\w+$/);
  expect(issue.replies()).toHaveLength(1);
});

test("a dry run shows what would be posted, and changes neither GitHub nor the ledger", async () => {
  const { home, github, pollOnce } = await inboxProject();
  github.public.push("acme/shop");
  github.open("ann", "@agent?");
  expect((await home.ok("inbox", "run", "--dry-run")).stdout).toMatchInlineSnapshot(`
    "acme/shop#1: would send this comment, once it is approved
        │ Use tabs.
    acme/shop#1: would label it github-scan:human
    Nothing was changed
    "
  `);
  expect(github.writes()).toEqual([]);
  expect(home.has(".git/contexts/inbox/ledger.json")).toBe(false);
  expect((await pollOnce()).needsHuman).toBe(1);
});

test("cancelling or discarding the run that asks is a no", async () => {
  const { home, github, pollOnce } = await inboxProject();
  github.public.push("acme/shop");
  const issues = [github.open("ann", "@agent a"), github.open("ann", "@agent b")];
  await pollOnce();
  await home.ok("runs", "cancel", "inbox-shop-1");
  expect((await home.json("runs", "why", "inbox-shop-1")).course).toEqual([
    "It was cancelled; a new request on `acme/shop#1` starts a new run",
  ]);
  await home.ok("runs", "clean", "inbox-shop-2", "--force");
  expect((await pollOnce()).items.map(({ reason }) => reason)).toEqual(Array(2).fill("its reply was denied"));
  expect(issues.flatMap((issue) => issue.replies())).toEqual([]);
});

test("the ref that keeps an agent's stray edits is named", async () => {
  const { home, github, script } = await inboxProject();
  script(reply("Done.", { write: { "src/cart/stray.txt": "mine" } }));
  github.open("ann", "@agent?");
  const { stderr } = await home.ok("inbox", "run", "--once");
  const [ref] = /refs\/contexts\/kept\/\S+/.exec(stderr);
  expect(home.git("show", `${ref}:src/cart/stray.txt`)).toBe("mine");
});
