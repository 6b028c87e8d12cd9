import { expect, test } from "vitest";
import { installedShop } from "../support/shop-project.js";
import { visit } from "./visit.js";

test("the token leaves the address, is no cookie, and outlasts a reload", async () => {
  const { project } = await installedShop();
  const { page, token } = await visit(project, "#/context");
  await page.getByText("src/api").first().waitFor();
  expect(page.url()).toMatch(/\d\/#\/context$/);
  expect(await page.context().cookies()).toEqual([]);

  const referrers = [];
  page.on("request", (request) => referrers.push(request.headers().referer ?? ""));
  await page.reload();
  await page.getByText("src/api").first().waitFor();
  expect(referrers.join()).not.toContain(token);

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  expect(await page.getByRole("alert").textContent()).toContain("Open the address that contexts dashboard printed");
});

test("an old address signs out no tab, and a new one replaces an old token", async () => {
  const { project } = await installedShop();
  const { page, url, token } = await visit(project);
  await page.getByText("src/api").first().waitFor();
  const other = await page.context().newPage();
  await other.goto(url.replace(token, "stale"));
  await other.getByText("src/api").first().waitFor();
  expect(await page.evaluate(() => localStorage.getItem("token"))).toBe(token);

  await page.evaluate(() => localStorage.setItem("token", "stale"));
  await other.goto(url);
  await other.getByText("src/api").first().waitFor();
  expect(await other.evaluate(() => localStorage.getItem("token"))).toBe(token);
});

/** Runs in the page. Gives WCAG's contrast ratio for a badge of each tone in the row. */
function badgeContrasts(row, scheme) {
  document.documentElement.style.colorScheme = scheme;
  const canvas = document.createElement("canvas").getContext("2d");
  function luminance(colours) {
    for (const colour of colours) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const channels = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255);
    const [r, g, b] = channels.map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  const backgrounds = (node) =>
    node ? [...backgrounds(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  return ["neutral", "accent", "good", "warn", "bad"].map((tone) => {
    const badge = row.appendChild(Object.assign(document.createElement("span"), { className: `badge ${tone}` }));
    const [back, ink] = [luminance(backgrounds(badge)), luminance([getComputedStyle(badge).color])];
    return { tone, ratio: Math.max(back / ink, ink / back) };
  });
}

test("every badge has a contrast of 4.5:1 on plain and chosen rows, light and dark", async () => {
  const { project } = await installedShop();
  const { page } = await visit(project, "#/context");
  await page.getByRole("option").first().click();
  for (const scheme of ["light", "dark"]) {
    for (const selected of [true, false]) {
      const contrasts = await page.getByRole("option", { selected }).first().evaluate(badgeContrasts, scheme);
      for (const { tone, ratio } of contrasts) {
        expect(ratio, `${tone}, ${scheme}, chosen: ${selected}`).toBeGreaterThanOrEqual(4.5);
      }
    }
  }
});
