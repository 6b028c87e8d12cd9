import { describe, expect, test } from "vitest";
import { branchesOf, edit, proposed, REFUNDS, RULE_FILES, RULES, TREE, withSource } from "../../support/proposals.js";
import { changesNothing, MINE } from "../../support/team-project.js";

const withLine = (text) => text.replace("Review all.\n", "Review all.\nAsk why.\n");

/** Each makes a conflict between the edit and an update, and returns the step that follows its resolution. */
const CONFLICTS = {
  async merge(project, update) {
    project.git("checkout", "-qb", "mine");
    project.commit();
    project.git("checkout", "-q", "main");
    await update();
    expect(() => project.git("merge", "mine")).toThrow("git");
    return () => project.commit();
  },
  async rebase(project, update) {
    project.git("checkout", "-qb", "mine");
    project.commit();
    project.git("checkout", "-q", "main");
    await update();
    expect(() => project.git("rebase", "main", "mine")).toThrow("git");
    return () => project.git("-c", "core.editor=true", "rebase", "--continue");
  },
  async stash(project, update) {
    project.git("stash");
    await update();
    expect(() => project.git("stash", "pop")).toThrow("git");
    return () => project.git("stash", "drop");
  },
};

/** `resolve` gives the file's text from the edited one. */
async function resolved(how, newer, { own = {}, resolve = (text) => text } = {}) {
  const { source, project } = await withSource(RULE_FILES, { own });
  const file = own["AGENTS.md"] ? "AGENTS.md" : ".contexts.md";
  const edited = withLine(project.read(file));
  project.write({ [file]: edited });
  const finish = await CONFLICTS[how](project, async () => {
    source.commit({ "rules.md": newer });
    await project.ok("update", "-y");
    project.commit();
  });
  project.write({ [file]: resolve(edited) }).git("add", file);
  finish();
  return { source, project };
}

describe.each(Object.keys(CONFLICTS))("where the older side of a %s was kept", (how) => {
  test("only the edit is proposed", async () => {
    const newer = RULES.replace("Review all.", "Review all changes.");
    const { source, project } = await resolved(how, newer, { own: { "AGENTS.md": MINE } });
    expect((await project.json("propose")).findings).toMatchObject([{ code: "outdated" }]);
    expect(proposed(source)).toEqual({ "rules.md": `${newer}Ask why.\n` });
    await project.ok("status");
  });

  test("a line that upstream added at the same place is not replaced", async () => {
    const { project } = await resolved(how, `${RULES}Sign each commit.\n`);
    const { code, stdout, stderr } = await project.run("propose", "--dry-run");
    // Nothing shows where the edit of a dropped stash was made.
    const [exitCode, said] = how === "stash" ? [5, "cannot be told"] : [0, " Sign each commit.\n+Ask why."];
    expect(code).toBe(exitCode);
    expect(stdout + stderr).toContain(said);
  });

  test("a mix of both texts is refused", async () => {
    const clean = (text) => text.replace("# Rules\n", "# Rules\n\nOne.\nTwo.\nThree.\n");
    const { source, project } = await resolved(how, clean(RULES.replace("all.", "most.")), { resolve: clean });
    expect((await changesNothing(project, 5, "propose")).stderr).toContain('at "Review all."');
    expect(branchesOf(source)).toEqual([]);
  });
});

test("a committed copy of a node is held against its older text too", async () => {
  const { source, project } = await withSource(TREE, { own: { "contexts.yml": 'version: "1"\ncommit: all\n' } });
  const cached = ".contexts/cache/kb/payments/refunds.md";
  const [older, newer] = [project.read(cached), REFUNDS.replace("30 days", "60 days")];
  source.commit({ "payments/refunds.md": newer });
  await project.ok("update", "-y");
  project.commit();
  edit(project, cached, project.read(cached), `${older}\nAsk why.\n`);
  await project.ok("propose");
  expect(proposed(source)).toEqual({ "payments/refunds.md": `${newer}\nAsk why.\n` });
});

test("an older text without an edit is refused, and an edit of the newer one is proposed", async () => {
  const { source, project } = await withSource(RULE_FILES);
  source.commit({ "rules.md": `${RULES}Sign each commit.\n` });
  await project.ok("update", "-y");
  project.commit();
  project.write({ ".contexts.md": RULES }).commit();
  expect((await changesNothing(project, 5, "propose")).stderr).toContain("older version of its text");
  await project.ok("install", "--force");
  edit(project, "AGENTS.md", "each commit", "each tag");
  await project.ok("propose");
  expect(proposed(source)).toEqual({ "rules.md": `${RULES}Sign each tag.\n` });
});
