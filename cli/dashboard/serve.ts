import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { ContextsError, errnoOf } from "../../core/base/error.js";
import { tree } from "../../core/ops/tree.js";
import type { DashboardResult } from "../../schema/generated/output/dashboard.js";
import { type AppOptions, createApp } from "./app.js";

const HOST = "127.0.0.1";
export const DEFAULT_PORT = 4517;
const LAST_PORT = 65_535;
const ANOTHER = "choose another with `--port`, or any free one with `--port 0`";

/** A port that was asked for must be free. If the default is in use, the next free one is taken. */
async function listen(server: Server, asked: number | undefined, port = asked ?? DEFAULT_PORT): Promise<void> {
  if (port > LAST_PORT) throw new ContextsError("usage", `ports end at ${LAST_PORT}`, { hint: ANOTHER });
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (cause) {
    const isTaken = errnoOf(cause) === "EADDRINUSE";
    if (isTaken && asked === undefined) return listen(server, asked, port + 1);
    const reason = isTaken ? "is in use" : `cannot be opened (${errnoOf(cause)})`;
    throw new ContextsError("busy", `port ${port} ${reason}`, { hint: ANOTHER, cause });
  }
}

/** Starts the server, which keeps the process alive until a signal ends it. */
export async function serveDashboard(options: Omit<AppOptions, "token">, asked?: number): Promise<DashboardResult> {
  const token = randomBytes(24).toString("hex");
  const { fetch } = createApp({ ...options, token });
  // Operations that call GitHub need Node's own `Request` and `Response`.
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  await listen(server, asked);
  // The first reading of a large tree fills the store, and would hold up the first paint. A view reports any failure.
  if (!options.recursive) await tree({ ...options.session, offline: true }).catch(() => {});
  const { port } = server.address() as AddressInfo;
  return { url: `http://${HOST}:${port}/?token=${token}`, port, token };
}
