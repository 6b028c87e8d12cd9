/** The part of OpenAI's Chat Completions API that Copilot CLI and OpenCode need. */
import { type Dialect, type Step, textOf } from "./model-mock.js";

/** `writeCall` turns a file into the agent's own call that creates it. */
export function chatCompletions(writeCall: (file: string, text: string) => { call: string; args: object }): Dialect {
  function deltaOf(step: Step, id: string) {
    if ("say" in step) return { content: step.say };
    const { call: name, args } = "call" in step ? step : writeCall(step.write, step.text);
    return { tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: JSON.stringify(args) } }] };
  }

  return {
    route: /^\/v1\/chat\/completions$/,
    hear: ({ messages, tools = [] }) => ({
      prompt: messages.flatMap(({ role, content }) => (role !== "tool" && content ? textOf(content) : [])).join("\n"),
      tools: tools.map((tool) => tool[tool.type].name),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
    }),
    events: (step, id) => [
      {
        id,
        object: "chat.completion.chunk",
        created: 0,
        model: "mock",
        choices: [
          {
            index: 0,
            delta: { role: "assistant", ...deltaOf(step, id) },
            finish_reason: "say" in step ? "stop" : "tool_calls",
          },
        ],
        usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
      },
    ],
  };
}
