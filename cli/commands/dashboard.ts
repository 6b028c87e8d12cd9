import { findProject } from "../../core/install/disk/project.js";
import { defineCommand } from "../command.js";
import { openBrowser } from "../dashboard/open-browser.js";
import { DEFAULT_PORT, serveDashboard } from "../dashboard/serve.js";
import { OFFLINE, RECURSIVE } from "../flags.js";
import { wholeNumber } from "../values.js";

export default defineCommand({
  flags: {
    port: { value: "number", description: `0 is any free one (default: ${DEFAULT_PORT}, or the next free one)` },
    noOpen: { description: "Do not open a browser" },
    recursive: { ...RECURSIVE.recursive, description: "Show every listed repo, or else every repo below this folder" },
    ...OFFLINE,
  },
  examples: ["dashboard", "dashboard -r", "dashboard --port 0 --json"],
  async run({ flags, session }) {
    const { cwd, offline, interactive } = session;
    // A mistyped `-C` is reported here, and not by every view.
    findProject(session);
    // Nobody watches the terminal, so git must not prompt there.
    const launch = { session: { cwd, offline, interactive: false }, recursive: flags.recursive === true };
    const served = await serveDashboard(launch, wholeNumber("--port", flags.port));
    if (interactive && !flags.noOpen) openBrowser(served.url);
    return { data: served, text: () => served.url, notes: () => "The dashboard is at this address until Ctrl-C:" };
  },
});
