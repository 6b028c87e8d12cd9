import { expect, test } from "vitest";
import { acme } from "../support/acme-tree.js";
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
  await page.getByRole("option", { name: "infra missing" }).click();
  await page.getByText("No file of the project is there").waitFor();
  expect(await page.getByRole("listbox").isVisible()).toBe(false);
  expect(await overflows()).toBe(false);
  await page.getByRole("link", { name: "platform/NODE.md" }).click();
  await page.getByText("# Platform").waitFor();
  expect(await page.title()).toBe("Tree · shop");
  expect(await overflows()).toBe(false);
});
