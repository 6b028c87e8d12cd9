/** Copilot CLI, offline and with a model provider of the user's own. */
import type { Agent } from "./agent.js";
import { chatCompletions } from "./chat-completions.js";

export const copilot: Agent = {
  name: "copilot",
  dialect: chatCompletions((path, text) => ({ call: "create", args: { path, file_text: text } })),
  configure: (_home, url) => ({
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_MODEL: "mock",
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
  }),
  headless: (prompt) => ["--allow-tool", "write", "--prompt", prompt],
};
