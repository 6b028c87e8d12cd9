import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { isFirefox, launchBrowser } from "../support/browser.js";
import { HOSTILE } from "../support/pending-approvals.js";
import { planned, worker, workspace } from "../support/runs.js";

const browser = await launchBrowser();
afterAll(() => browser.close());

async function open(home, options = {}) {
  const { file } = await home.json("runs", "report", "job");
  const page = await browser.newPage(options);
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, faults };
}

test("it turns by keys, prints a slide a page, and shows agents' text as text, with or without scripts", async () => {
  const { home, agent } = workspace({ api: "" });
  const write = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`src/file-${at}.ts`, "x\n"]));
  const findings = [{ severity: "nit", description: HOSTILE }];
  agent.script({ api: { write, result: { summary: HOSTILE } }, reviewer: { result: { verdict: "PASS", findings } } });
  await planned(home, `Change the api.\n\n${`${"Some words. ".repeat(25)}\n\n`.repeat(12)}${HOSTILE}`, () => ({
    title: HOSTILE,
  }));
  await home.ok("run", "job", "-y");

  const { page, faults } = await open(home);
  const slides = await page.locator(".slide").count();
  expect(await page.title()).toBe(HOSTILE);
  expect(await page.locator("main img, main script").count()).toBe(0);
  for (const [key, slide] of [
    ["ArrowRight", 2],
    ["ArrowRight", 3],
    ["ArrowLeft", 2],
    ["End", slides],
    ["Home", 1],
  ]) {
    await page.keyboard.press(key);
    expect(Math.abs((await page.locator(`#slide-${slide}`).boundingBox()).y)).toBeLessThan(2);
  }
  const pdf = await page.pdf({ preferCSSPageSize: true });
  // The pages of a PDF from Firefox cannot be counted in its raw bytes.
  // oxlint-disable-next-line vitest/no-conditional-expect
  if (!isFirefox) expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(slides);
  expect(faults).toEqual([]);

  const plain = await open(home, { javaScriptEnabled: false, viewport: { width: 360, height: 700 } });
  expect(await plain.page.locator(".work li:visible").count()).toBe(60);
  expect(await plain.page.getByText(`nit: ${HOSTILE}`).isVisible()).toBe(true);
  expect(await plain.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("sixty workers fit on one slide, legible and apart", async () => {
  const { home } = workspace({ api: "" });
  const ids = Array.from({ length: 58 }, (_, at) => `service-${at}`);
  const services = ids.map((id, at) => worker(id, ["api"], [at > 52 ? ids[at - 30] : "schema"]));
  const workers = [worker("schema", ["api"]), ...services, worker("review", ["api"], ids, "reviewer")];
  await planned(home, "Change the api.", () => ({ route: "graph", workers, gates: [] }));
  const { page } = await open(home);
  const cells = await page
    .locator(".graph a rect")
    .evaluateAll((all) => all.map((cell) => cell.getBoundingClientRect().toJSON()));
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(
    cells.filter((cell) => cell.height > 20 && cells.filter((other) => overlap(cell, other)).length === 1),
  ).toHaveLength(60);
  expect(await page.locator(".slide:has(.graph)").boundingBox()).toMatchObject({ width: 1280, height: 720 });
  expect((await page.locator(".graph svg").boundingBox()).width).toBeLessThanOrEqual(1120);
});

test("the brief leaves out the spec's frontmatter", async () => {
  const { home } = workspace({ api: "" });
  home.write({ "job.md": "---\r\nid: job\r\n---\r\n# Job\r\n\r\nChange the api.\r\n" });
  await home.ok("plan", "job.md");
  const text = await (await open(home)).page.locator("main").textContent();
  expect(text).toContain("Change the api.");
  expect(text).not.toContain("id: job");
});
