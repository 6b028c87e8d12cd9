import fs from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

const CHROMIUM_OFFLINE = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const FIREFOX_OFFLINE = { "network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5 };

/** The program that `variable` names, or else the first of `names` on the PATH. */
function findProgram(variable: string, names: string[]) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const program = process.env[variable] ?? onPath.find((file) => fs.existsSync(file));
  if (!program) throw new Error(`install \`${names[0]}\`, or set ${variable} to the browser's path`);
  return program;
}

export const isFirefox = process.env.TEST_BROWSER === "firefox";

/**
 * Starts Chromium, or a stock Firefox through WebDriver BiDi, with a fresh profile. Playwright is held at 1.64, because
 * later ones need `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 lacks.
 */
export function launchBrowser() {
  if (isFirefox) {
    const executablePath = findProgram("FIREFOX", ["firefox-esr", "firefox"]);
    // As in headless Chromium, scrollbars take no room.
    const firefoxUserPrefs = { ...FIREFOX_OFFLINE, "ui.useOverlayScrollbars": 1 };
    return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
  }
  const executablePath = findProgram("CHROMIUM", ["chromium"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...CHROMIUM_OFFLINE] });
}
