/** Gemini CLI. It has no flag for effort or for a schema, and reports no cost. */
import { asLiteralPrompt, joinedOption, type RunnerAdapter, type RunnerRequest, sumReportedUsage } from "./adapter.js";
import { geminiPolicyOf, userPolicyPaths } from "./gemini-policy.js";
import { answerIn, eventsIn } from "./json-output.js";

interface Event {
  readonly type?: string;
  readonly role?: string;
  readonly content?: string;
  readonly error?: { readonly message?: string };
  readonly stats?: { readonly input_tokens: number; readonly total_tokens: number };
}

function inputOf({ prompt, schema }: RunnerRequest): string {
  const ending = "End with one JSON object, in a fenced block, that fits this schema:";
  return asLiteralPrompt(`${prompt}\n\n${ending}\n\n${JSON.stringify(schema)}\n`);
}

export const geminiAdapter: RunnerAdapter = {
  start: (request, file) => ({
    command: [
      "gemini",
      "--output-format=stream-json",
      // Its `plan` mode is not read-only without a person: the model may leave it.
      `--approval-mode=${request.writes ? "auto_edit" : "default"}`,
      ...[file("policy.toml", geminiPolicyOf(request)), ...userPolicyPaths(request)].map((path) => `--policy=${path}`),
      "--allowed-mcp-server-names=contexts",
      ...(request.dependencies ?? []).flatMap((folder) => joinedOption("include-directories", folder)),
      ...joinedOption("model", request.model),
    ],
    input: inputOf(request),
    // Each worktree is a new folder, and it stops in one that it does not trust.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  }),

  read(stdout) {
    const events = eventsIn<Event>(stdout);
    const lastTurn = events.slice(events.findLastIndex(({ type }) => type === "tool_result") + 1);
    const text = lastTurn.map(({ role, content }) => (role === "assistant" ? content : "")).join("");
    const { stats, error } = events.findLast(({ type }) => type === "result") ?? {};
    return {
      text,
      answer: answerIn(text),
      // Its `output_tokens` leaves out the model's thoughts.
      usage: stats && sumReportedUsage([stats.input_tokens], [stats.total_tokens - stats.input_tokens]),
      error: error?.message,
    };
  },

  interactive: (firstMessage) => ["gemini", `--prompt-interactive=${firstMessage}`],
};
