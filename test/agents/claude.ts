/** Claude Code, and the part of Anthropic's Messages API that it needs. */
import type { Agent } from "./agent.js";
import { type Step, textOf } from "./model-mock.js";

/** A block of content starts empty, and a delta fills it. */
function blockOf(step: Step, id: string) {
  if ("say" in step) return { start: { type: "text", text: "" }, delta: { type: "text_delta", text: step.say } };
  const [name, args] =
    "call" in step ? [step.call, step.args] : ["Write", { file_path: step.write, content: step.text }];
  return {
    start: { type: "tool_use", id, name, input: {} },
    delta: { type: "input_json_delta", partial_json: JSON.stringify(args) },
  };
}

export const claude: Agent = {
  name: "claude",
  dialect: {
    route: /^\/v1\/messages(?:\?|$)/,
    namesEvents: true,
    hear: ({ system = "", messages, tools = [] }) => ({
      prompt: [system, ...messages.map(({ content }) => content)].map(textOf).join("\n"),
      tools: tools.map(({ name }) => name),
      results: messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => textOf(content)),
    }),
    events(step, id) {
      const { start, delta } = blockOf(step, id);
      const usage = { input_tokens: 10, output_tokens: 5 };
      return [
        {
          type: "message_start",
          message: { id, type: "message", role: "assistant", model: "mock", content: [], usage },
        },
        { type: "content_block_start", index: 0, content_block: start },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: "say" in step ? "end_turn" : "tool_use" }, usage },
        { type: "message_stop" },
      ];
    },
  },
  configure: (_home, url) => ({
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  }),
  headless: (prompt) => ["--output-format", "json", "--permission-mode", "acceptEdits", "--print", prompt],
};
