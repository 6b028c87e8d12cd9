import { createHash } from "node:crypto";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { node } from "../../support/nodes.js";
import { sandbox } from "../../support/sandbox.js";
import { offering, TEAM_FILES } from "../../support/team-project.js";

const LONG = "One line of advice.\nAnd another one.\nThen a third, which is longer than both.\n";
const TREE = {
  "NODE.md": node("Root", "owners: [root]"),
  "api/NODE.md": node("API", "owners: [ada, al]\npaths: [src/api]"),
  "api/errors.md": node("Errors", "", `${LONG}[gone](gone.md)\n`),
  "pay/NODE.md": node("Pay", "owners: [pat]\npaths: [src/pay]\ndecisionLocksCode: true"),
  "web/NODE.md": node("Web", "owners: [wes]"),
};

function branch(files = TREE) {
  const box = sandbox();
  const source = box.repo("source", files);
  source.git("switch", "-qc", "change");
  return { box, source, review: (...flags) => source.json("review", "--base", "main", ...flags) };
}

const byPath = ({ changes }) => Object.fromEntries(changes.map((change) => [change.path, change]));

test("approvers come from the merge base, and an old error is not new when its line or file moves", async () => {
  const { source, review } = branch();
  source.commit({
    "api/errors.md": null,
    "api/faults.md": node("Errors", "", `More.\n${LONG}[gone](gone.md)\n`),
    "web/forms.md": node("Forms"),
    "notes.txt": "not context",
  });
  source.git("switch", "-q", "main");
  source.commit({ "pay/later.md": node("Later") });
  source.git("switch", "-q", "change");
  const result = await review();
  expect(result).toMatchObject({ exit: 0, needsPerson: false, findings: [], owners: ["ada", "al", "wes"] });
  expect(result.changes).toMatchObject([
    { path: "api/faults.md", from: "api/errors.md", status: "renamed", approvers: [["ada", "al"]] },
    { path: "web/forms.md", status: "added", approvers: [["wes"]] },
  ]);
  expect(result.changes[0].tokens).toBeGreaterThan(0);
  expect(result.tokens).toBe(result.changes[0].tokens + result.changes[1].tokens);
});

test("a change cannot name its own approver, or quietly unlock code", async () => {
  const { source, review } = branch();
  source.commit({
    "web/NODE.md": node("Web", "owners: [eve]"),
    "api/v2/NODE.md": node("V2", "owners: [eve]"),
    "pay/NODE.md": node("Pay", "owners: [pat]\npaths: [src/pay]"),
  });
  const result = await review();
  expect(result).toMatchObject({ exit: 0, needsPerson: true, owners: ["ada", "al", "pat", "wes"] });
  expect(byPath(result)).toMatchObject({
    "web/NODE.md": { approvers: [["wes"]], needsPerson: ["owners"], newOwners: ["eve"] },
    "api/v2/NODE.md": { approvers: [["ada", "al"]], needsPerson: ["owners"] },
    "pay/NODE.md": { approvers: [["pat"]], needsPerson: ["locked"] },
  });
});

test("whoever loses code to `paths:`, a mapping or `.contextsignore` must approve", async () => {
  const { source, review } = branch();
  source.commit({
    "web/NODE.md": node("Web", "owners: [wes]\npaths: [src/*/forms]"),
    "contexts.yml": offering({ "src/api/v2": "NODE.md" }),
    ".contextsignore": "api/errors.md\n",
  });
  expect(byPath(await review())).toMatchObject({
    "web/NODE.md": {
      approvers: [["wes"], ["ada", "al"], ["pat"]],
      needsPerson: ["paths", "locked"],
      paths: { added: ["src/*/forms"], removed: [] },
    },
    "contexts.yml": { kind: "manifest", approvers: [["root"], ["ada", "al"]], needsPerson: ["paths"] },
    "api/errors.md": { status: "removed", approvers: [["ada", "al"]] },
  });
});

test("plain files count, committed or not, in a source that is one folder of its repo", async () => {
  const { source, review } = branch(
    Object.fromEntries(Object.entries(TEAM_FILES).map(([file, text]) => [`über docs/${file}`, text])),
  );
  source.write({ "über docs/review.md": "# Review\n\n[list](list.txt)\n", "über docs/list.txt": "Check it.\n" });
  expect((await review("-C", "über docs")).changes).toMatchObject([
    { path: "list.txt", kind: "linked", status: "added", needsPerson: ["unowned"] },
    { path: "review.md", kind: "mapped", status: "changed" },
  ]);
});

test("new errors are exit 5, even with an exception that the change brings along", async () => {
  const { source, review } = branch();
  const hidden = node("Web", "owners: [wes]", "Be kind.\u{e0041}\u{e0042}\n");
  source.commit({
    "api/errors.md": node("Errors", "", `${LONG}[gone](gone.md)\n[gone](gone.md)\n`),
    "web/NODE.md": hidden,
    "contexts.yml": `version: "1"\nallow_hidden:\n  web/NODE.md: ${createHash("sha256").update(hidden).digest("hex")}\n`,
  });
  expect(await review()).toMatchObject({
    exit: 5,
    findings: [
      { code: "dead-link", path: "api/errors.md" },
      { code: "hidden-text", severity: "error", path: "web/NODE.md", hint: expect.stringContaining("merge") },
    ],
  });
});

test("the comment keeps the source's text as text, and fits on GitHub", async () => {
  const { source } = branch();
  const name = (index) => `web/${index} \`<img src=x> @eve #1 [a](b) ${"é".repeat(80)}.md`;
  source.commit(
    Object.fromEntries(
      Array.from({ length: 300 }, (_, at) => [name(at), node("N", "owners: [eve]", "[x](<@eve `*a*.md>)")]),
    ),
  );
  const { code, stdout } = await source.run("review", "--base", "main");
  expect(code).toBe(5);
  expect(Buffer.byteLength(stdout)).toBeLessThan(65_536);
  expect(stdout).toMatch(/300 files changed.*300 new errors[^]*more; `--json` lists all[^]*Must approve\n\n- `wes`/);
  const leaves = (part) => part.children?.flatMap(leaves) ?? [part];
  const prose = leaves(fromMarkdown(stdout)).filter(({ type }) => type !== "inlineCode");
  expect(prose.filter(({ type, value }) => type !== "text" || /eve|img|[#`é]/.test(value))).toEqual([]);
});

test("a base that is absent, unknown or cut off fails", async () => {
  const { box, source } = branch();
  expect((await source.json("review")).exit).toBe(2);
  expect(await source.json("review", "--base", "nope")).toMatchObject({ exit: 3, error: { code: "missing-ref" } });
  source.commit({ "web/forms.md": node("Forms") });
  box.git("clone", "-q", "--depth=1", "--no-single-branch", source.url, "shallow");
  expect((await box.sub("shallow").json("review", "--base", "origin/main")).error.message).toContain("shallow");
});
