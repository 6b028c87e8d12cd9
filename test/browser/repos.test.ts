import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { acme } from "../support/acme-tree.js";
import { sandbox } from "../support/sandbox.js";
import { TEAM_FILES } from "../support/team-project.js";
import { visit } from "./visit.js";

test("with -r, repos are listed by version and drift, and each opens, at 360 pixels too", async () => {
  const { box, tree, project, shopFor } = await acme();
  project.write({ "infra/CLAUDE.md": null });
  tree.commit();
  tree.git("tag", "v2.4.0");
  await shopFor("work/admin");
  const { page } = await visit(box.sub("work"), "", { flags: ["-r"], viewport: { width: 360, height: 740 } });
  const overflows = () =>
    page.evaluate(() =>
      [...document.querySelectorAll("html, main, .detail")].some((pane) => pane.scrollWidth > pane.clientWidth),
    );
  await expect
    .poll(() => page.locator("tbody tr").allTextContents())
    .toEqual(["shopacme v2.3.0101 missing", "adminacme v2.4.010ok"]);
  expect(await overflows()).toBe(false);

  await page.getByRole("link", { name: "shop" }).click();
  await page.getByText("infra/CLAUDE.md is missing").waitFor();
  expect(await page.getByRole("listbox").isVisible()).toBe(false);
  expect(await overflows()).toBe(false);
  await page.getByRole("link", { name: "platform/NODE.md" }).click();
  await page.getByText("# Platform").waitFor();
  expect(await page.title()).toBe("Tree · shop");
  expect(await overflows()).toBe(false);
});

test("three commits of a branch are three versions, and upstream and the filter find those behind", async () => {
  const box = sandbox();
  const source = box.github("acme/team", TEAM_FILES);
  for (const name of ["a", "b", "c"]) {
    source.append("root.md", `${name}\n`);
    source.commit();
    const repo = box.repo(`work/${name}`, { "api/main.c": "" });
    await repo.ok("add", "acme/team");
    if (name === "c") repo.write({ "api/CLAUDE.md": null });
  }
  const { page } = await visit(box.sub("work"), "", { flags: ["-r"] });
  const names = () => page.getByRole("table").getByRole("link").allTextContents();
  await expect.poll(() => page.getByLabel("Versions").getByRole("link").count(), { timeout: 15_000 }).toBe(3);
  await page.getByLabel("Filter repos").fill("behind");
  await expect.poll(names).toEqual(["a", "b"]);
  await page.getByRole("button", { name: "Ask upstream" }).click();
  await page.getByLabel("Filter repos").fill("stale");
  await expect.poll(names, { timeout: 30_000 }).toEqual(["a", "b"]);
  await page.getByLabel("Filter repos").fill("missing");
  await expect.poll(names).toEqual(["c"]);
  await page.getByRole("table").getByRole("link").click();
  await page.getByRole("heading", { name: "api", level: 1 }).waitFor();
});

test("a source that hangs leaves the page usable, and stopping ends git; offline, nothing is asked", async () => {
  const box = sandbox();
  box.github("acme/team", TEAM_FILES);
  const repo = box.repo("work/a", { "api/main.c": "" });
  await repo.ok("add", "acme/team");
  const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const silent = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  repo.git("config", "--global", `url.${silent}.insteadOf`, "https://github.com/acme/team");

  const { page } = await visit(box.sub("work"), "", { flags: ["-r"] });
  const connected = once(server, "connection");
  await page.getByRole("button", { name: "Ask upstream" }).click();
  const [socket] = await connected;
  await page.getByText("Waiting for the sources to answer").waitFor();
  await page.getByLabel("Filter repos").fill("nothing");
  await page.getByText("No repo matches").waitFor();
  expect(socket.closed).toBe(false);
  await page.getByRole("button", { name: "Stop asking" }).click();
  await expect.poll(() => socket.closed, { timeout: 10_000 }).toBe(true);

  const offline = await visit(box.sub("work"), "", { flags: ["-r", "--offline"] });
  await offline.page.getByRole("button", { name: "Ask upstream" }).click();
  await offline.page.getByText("Upstream cannot be checked offline").waitFor();
});
