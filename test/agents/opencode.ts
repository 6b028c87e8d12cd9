/** OpenCode, with a provider that speaks OpenAI's API. */
import type { Agent } from "./agent.js";
import { chatCompletions } from "./chat-completions.js";

const settings = (url: string) => ({
  model: "mock/mock",
  enabled_providers: ["mock"],
  provider: {
    mock: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "dummy" },
      // A model of this name gets `apply_patch` in the place of `write` and `edit`.
      models: { mock: {}, "gpt-5": {} },
    },
  },
});

export const opencode: Agent = {
  name: "opencode",
  dialect: chatCompletions((filePath, content) => ({ call: "write", args: { filePath, content } })),
  configure: (_home, url) => ({
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settings(url)),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    // It would ask the npm registry for its plugin library in the background.
    npm_config_offline: "true",
  }),
  // A given title spares the request that would choose one.
  headless: (prompt) => ["run", "--title", "Test", prompt],
};
