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
