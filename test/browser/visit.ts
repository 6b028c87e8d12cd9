import { afterAll, expect, onTestFinished } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { startDashboard } from "../support/dashboard.js";

const browser = await launchBrowser();
afterAll(() => browser.close());

/**
 * The dashboard of a folder, open at `hash`. Other options are Playwright's, such as `colorScheme` and `viewport`.
 * A script error, a breach of the CSP or a request to anywhere else fails the test.
 */
export async function visit(folder, hash = "", { flags = [], ...options } = {}) {
  const server = await startDashboard(folder, ["--port", "0", ...flags]);
  const context = await browser.newContext({ viewport: { width: 1360, height: 850 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(new URL("/", server.url).href) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(server.url + hash);
  return { page, ...server };
}
