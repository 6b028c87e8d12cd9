/** A scripted model on loopback. What differs between vendors is a `Dialect`. */
import http from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** One answer of the model: words that end its turn, a call of any tool, or the agent's own way to create a file. */
export type Step =
  { say: string } | { call: string; args: object; namespace?: string } | { write: string; text: string };

/** A request in words that are the same for every vendor. */
export interface Heard {
  /** The instructions and messages, without the results of tools. */
  readonly prompt: string;
  readonly tools: readonly string[];
  /** What the tools called so far have answered. */
  readonly results: readonly string[];
  readonly url: string;
  readonly body: unknown;
}

/** The text of a message's content, which is a string or a list of parts. */
export const textOf = (content) =>
  typeof content === "string" ? content : content.map(({ text = "" }) => text).join("\n");

export interface Dialect {
  readonly route: RegExp;
  hear(body): Omit<Heard, "url" | "body">;
  /** The server-sent events of one step. `id` differs for each. */
  events(step: Step, id: string): readonly object[];
  /** Whether each event's `type` is also sent as its name. */
  readonly namesEvents?: boolean;
}

/** A list is played from its start in every conversation; a function can tell conversations apart, or refuse one. */
export type Script = readonly Step[] | ((heard: Heard) => Step | { refuse: string });

export async function modelMock(dialect: Dialect, script: Script = []) {
  const requests: Heard[] = [];

  async function answer(request, response) {
    if (request.method !== "POST" || !dialect.route.test(request.url)) return response.writeHead(404).end();
    const body = await json(request);
    const heard = { ...dialect.hear(body), url: request.url, body };
    requests.push(heard);
    const step = typeof script === "function" ? script(heard) : (script[heard.results.length] ?? { say: "Done." });
    if ("refuse" in step) {
      const error = { code: 400, message: step.refuse };
      return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    }
    const events = dialect
      .events(step, `mock-${requests.length}`)
      .map((event) => `${dialect.namesEvents ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    return response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  }

  const server = http.createServer((request, response) => void answer(request, response));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
