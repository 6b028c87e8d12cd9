/** Claude Code. In print mode nobody can be asked, so what no rule or mode allows is refused. */
import { joinedOption, type RunnerAdapter, type RunnerRequest, sumReportedUsage, withSubcommands } from "./adapter.js";
import { answerIn, eventsIn } from "./json-output.js";

interface Event {
  readonly type?: string;
  readonly subtype?: string;
  readonly is_error?: boolean;
  readonly errors?: readonly string[];
  readonly result?: string;
  readonly structured_output?: unknown;
  readonly total_cost_usd?: number;
  readonly usage?: Readonly<Record<string, unknown>>;
}

function permissionsOf({ writes, commands }: RunnerRequest): object {
  return writes
    ? { allow: ["mcp__contexts", ...withSubcommands(commands).map((command) => `Bash(${command})`)] }
    : { allow: ["mcp__contexts"], deny: ["Edit", "Write", "NotebookEdit"] };
}

export const claudeAdapter: RunnerAdapter = {
  start: (request, file) => ({
    command: [
      "claude",
      "--print",
      "--output-format=json",
      // It refuses a schema that names a dialect other than its own.
      `--json-schema=${JSON.stringify({ ...request.schema, $schema: undefined })}`,
      `--permission-mode=${request.writes ? "acceptEdits" : "dontAsk"}`,
      // `--allowedTools` would split a command at its commas.
      "--settings",
      file("settings.json", JSON.stringify({ permissions: permissionsOf(request) })),
      ...joinedOption("model", request.model),
      ...joinedOption("effort", request.effort),
    ],
  }),

  read(stdout) {
    const last = eventsIn<Event>(stdout).findLast(({ type }) => type === "result") ?? {};
    const { result: text = "", usage = {} } = last;
    const input = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    const hasFailed = last.is_error || last.subtype?.startsWith("error");
    return {
      text,
      answer: last.structured_output ?? answerIn(text),
      usage: sumReportedUsage(input, [usage.output_tokens], last.total_cost_usd),
      error: hasFailed ? last.errors?.join("; ") || text || last.subtype : undefined,
    };
  },

  interactive: (firstMessage) => ["claude", "--", firstMessage],
};
