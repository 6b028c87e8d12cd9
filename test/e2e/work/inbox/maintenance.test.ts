import { expect, test } from "vitest";
import { inboxProject } from "../../../support/inbox.js";

const LEDGER = ".git/contexts/inbox/ledger.json";
const toPerson = { result: { route: "human", summary: "Ann must choose." } };
const missing = { status: 404, times: 99 };

test("an item that stays missing is forgotten, but not while its whole repo is out of sight", async () => {
  const { home, github, script, pollOnce } = await inboxProject();
  script(toPerson);
  const issue = github.open("ann", "@agent?");
  await pollOnce();
  issue.comment("ann", "Moving this");
  github.fail(/issues\/1/, missing);
  expect((await pollOnce()).lastError.message).toBe("GitHub does not find `acme/shop#1`");
  const aged = { ...JSON.parse(home.read(LEDGER)), missing: { "acme/shop#1": "2020-01-01T00:00:00Z" } };
  home.write({ [LEDGER]: JSON.stringify(aged) });
  github.fail(/\/repos\//, missing);
  expect(await pollOnce()).toMatchObject({ exit: 3, due: ["acme/shop#1"], needsHuman: 1 });
  github.mend();
  github.fail(/issues\/1/, missing);
  expect(await pollOnce()).toMatchObject({ exit: 0, due: [], items: [] });
  expect((await home.json("runs")).runs).toMatchObject([{ status: "cancelled" }]);
});

test("a listed repo that GitHub lacks is an error, which each start tells", async () => {
  const { home, github, pollOnce, start } = await inboxProject();
  github.fail(/\/repos\//, missing);
  expect((await pollOnce()).lastError.message).toBe("GitHub has no `acme/shop` that the token may see");
  await start(/error: GitHub has no `acme\/shop`.*inbox\.repos/);
  expect((await home.json("inbox", "run", "--once")).error.message).toBe("this project's inbox is already running");
});

test("a comment that GitHub refuses goes to a person, and one that meets a rate limit waits", async () => {
  const { home, github, pollOnce } = await inboxProject();
  const issue = github.open("ann", "@agent?");
  github.fail(/POST.*comments/, { status: 403, headers: { "retry-after": "0" }, times: 4 });
  expect(await pollOnce()).toMatchObject({ exit: 3, items: [{ state: "wip" }] });
  github.fail(/POST.*comments/, { status: 403, message: "Unable to create comment because issue is locked." });
  expect(await pollOnce()).toMatchObject({ exit: 0, due: [], items: [{ reason: expect.stringContaining("locked") }] });
  expect(issue.labels()).toEqual(["bug", "github-scan:human"]);
  expect((await home.ok("runs", "show", "inbox-shop-1")).stdout).toContain("Use tabs.");
  expect((await home.ok("runs", "cancel", "inbox-shop-1")).stdout).toContain("`acme/shop#1` is left to a person");
});

test("what has long been done is forgotten, and not done again even without its label", async () => {
  const { agent, home, github, script, pollOnce } = await inboxProject();
  script({ print: "GITHUB_SCAN_RESULT: status=skipped summary=No" }, toPerson);
  const [old] = [github.open("ann", "@agent a"), github.open("ann", "@agent b")];
  const { stdout } = await home.ok("inbox", "run", "--once");
  expect(stdout).toMatch(/^acme\/shop#1: labelled github-scan:done\nacme\/shop#2: labelled github-scan:human\n/);
  const aged = home.read(LEDGER).replaceAll(/("updatedAt": ")[^"]+/g, "$12020-02-01T00:00:00Z");
  home.write({ [LEDGER]: aged.replace(/("horizon": ")[^"]+/, "$12019-01-01T00:00:00Z") });
  old.issue.created_at = "2020-01-01T00:00:00Z";
  expect((await pollOnce()).items).toMatchObject([{ id: "acme/shop#2" }]);
  old.issue.labels = [];
  old.comment("cy", "Any news?");
  await pollOnce();
  expect(agent.calls()).toHaveLength(2);
});

test("the items of a repo that is no longer listed wait for nobody", async () => {
  const { home, github, script, pollOnce } = await inboxProject();
  script(toPerson);
  github.open("ann", "@agent?");
  await pollOnce();
  home.commit({ "contexts.yml": home.read("contexts.yml").replace("acme/shop", "acme/other") });
  home.git("push", "-q", "origin", "main");
  expect(await pollOnce()).toMatchObject({ needsHuman: 0, items: [] });
});
