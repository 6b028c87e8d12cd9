/** npm run test:agents -- [vitest arguments]: installs the agent CLIs, then runs the tests with only loopback. */
import { execFileSync, spawnSync } from "node:child_process";
import path from "node:path";
import { CLIS, PREFIX } from "./clis.js";

/** The mocks live in the tests' process, so the namespace goes around all of vitest. */
const LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

const flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
const specs = Object.values(CLIS).map(({ spec }) => spec);
execFileSync("npm", ["install", "--prefix", PREFIX, ...flags, ...specs], { stdio: "inherit" });

const canIsolate = spawnSync(LOOPBACK_ONLY[0], [...LOOPBACK_ONLY.slice(1), "true"]).status === 0;
console.log(
  canIsolate ? "Network: loopback only" : "Network: not isolated, since `unshare` or `ip` does not work here",
);
const vitest = ["vitest", "run", "--config", path.join(PREFIX, "vitest.config.ts"), ...process.argv.slice(2)];
const [program, ...args] = canIsolate ? [...LOOPBACK_ONLY, ...vitest] : vitest;
process.exitCode = spawnSync(program, args, { stdio: "inherit" }).status ?? 1;
