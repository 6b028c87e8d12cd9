/** Copilot CLI, offline and with a model provider of the user's own. */
import path from "node:path";
import type { Agent } from "./agent.js";
import { chatCompletions } from "./chat-completions.js";
import { PREFIX } from "./clis.js";

export const copilot: Agent = {
  name: "copilot",
  dialect: chatCompletions((file, text) => ({ call: "create", args: { path: file, file_text: text } })),
  configure: (_home, url) => ({
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_MODEL: "mock",
    COPILOT_OFFLINE: "true",
    // It unpacks its own program at the first start, which takes most of a run.
    COPILOT_PKG_CACHE_HOME: path.join(PREFIX, "node_modules/.cache"),
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
  }),
  headless: (prompt) => ["--allow-tool", "write", "--prompt", prompt],
};
