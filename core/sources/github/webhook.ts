/** Receives GitHub's webhooks. Only the id of each one's item is kept, so a redelivery or a replay does no harm. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { verify } from "@octokit/webhooks-methods";
import { ContextsError } from "../../base/error.js";
import { itemId } from "./thread.js";

export interface Listener {
  readonly port: number;
  readonly host: string;
  readonly secret: string;
  /** It must have saved the item by the time that it returns. */
  readonly onItem: (id: string) => void;
}

interface Payload {
  readonly repository?: { readonly full_name?: unknown };
  readonly issue?: { readonly number?: unknown };
  readonly pull_request?: { readonly number?: unknown };
}

/** GitHub's own limit is 25 MB, for pushes. Its texts have 65,536 characters at most, so an item's events are far smaller. */
const MAX_BYTES = 2 * 1024 * 1024;
const TIMEOUT_MS = 10_000;

function parsePayload(body: string, type = ""): Payload | undefined {
  try {
    return JSON.parse(type.includes("form-urlencoded") ? (new URLSearchParams(body).get("payload") ?? "") : body);
  } catch {
    return undefined;
  }
}

async function receive(request: IncomingMessage, { secret, onItem }: Listener): Promise<number> {
  const { "x-hub-signature-256": signature, "content-length": length, "content-type": type } = request.headers;
  if (request.method !== "POST") return 405;
  if (typeof signature !== "string" || signature === "") return 401;
  if (Number(length) > MAX_BYTES) return 413;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BYTES) return 413;
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks).toString();
  if (body === "" || !(await verify(secret, body, signature))) return 401;
  const payload = parsePayload(body, type);
  if (!payload) return 400;
  const [slug, number] = [payload.repository?.full_name, (payload.issue ?? payload.pull_request)?.number];
  if (typeof slug === "string" && Number.isSafeInteger(number)) onItem(itemId(slug, number as number));
  return 202;
}

export async function listen(listener: Listener): Promise<Server> {
  const { port, host } = listener;
  const server = createServer({ requestTimeout: TIMEOUT_MS }, (request, response) => {
    void receive(request, listener)
      .catch(() => 500)
      .then((status) => {
        response.writeHead(status).end();
        request.resume();
      });
  });
  await once(server.listen(port, host), "listening").catch((cause: Error) => {
    throw new ContextsError("usage", `cannot take webhooks on \`${host}:${port}\`: ${cause.message}`, {
      hint: "choose another `--webhook-port` or `--webhook-host`",
      cause,
    });
  });
  return server;
}
