import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const OFF_THE_NETWORK = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** The browser that `CHROMIUM` names, or else `chromium` on the PATH. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error("install `chromium`, or set CHROMIUM to the path of Chrome or Chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...OFF_THE_NETWORK] });
}
