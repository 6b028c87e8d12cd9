/**
 * Compiles the built CLI into `release/contexts`, one executable for this platform that needs no Node. Bun's executable
 * starts in less than half the time of Node's. `npx` fetches Bun here, so that `npm ci` need not download it.
 */
import spawn from "cross-spawn";

const BUN = "bun@1.5.0";
const FLAGS = [
  "--compile",
  "--bytecode",
  // The chunks leave this to their loader.
  "--banner='use strict';",
  "--define=IS_EXECUTABLE=true",
  // By default the executable obeys these files in the current folder, which would let any repo run code in it.
  "--no-compile-autoload-bunfig",
  "--no-compile-autoload-dotenv",
  "--outfile=release/contexts",
];

const { error, status } = spawn.sync("npx", ["--yes", BUN, "build", ...FLAGS, "dist/cli/main.js"], {
  stdio: "inherit",
});
if (error) throw error;
process.exitCode = status ?? 1;
