/** paint.ts <hash> <selector> <command…>: starts a dashboard and a browser, and times one navigation to its paint. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { launchBrowser } from "../support/browser.js";

const [hash, selector, program, ...args] = process.argv.slice(2);
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
// A task that is queued from a frame's callback runs once that frame is painted.
await page.addInitScript(`window.painted = new Promise((resolve) => {
  const look = () => document.querySelector(${JSON.stringify(selector)})
    ? setTimeout(() => resolve(performance.now()))
    : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`);
const server = spawn(program, [...args, "dashboard", "--json", "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const [line] = await once(server.stdout, "data");
  await page.goto(JSON.parse(line).url + hash, { waitUntil: "commit" });
  await page.waitForSelector(selector);
  const size = await page.getByRole("listbox").first().getByRole("option").first().getAttribute("aria-setsize");
  console.log(JSON.stringify({ ms: await page.evaluate("window.painted"), size: Number(size) }));
} finally {
  server.kill();
  await browser.close();
}
