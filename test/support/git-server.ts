import { spawn } from "node:child_process";
import http from "node:http";
import net from "node:net";
import { onTestFinished } from "vitest";
import type { Folder } from "./sandbox.js";

interface Reply {
  status: number;
  headers: http.OutgoingHttpHeaders;
  body: Buffer;
}
type Fault = (response: http.ServerResponse, proper: Reply) => unknown;

const portOf = (server: net.Server) => (server.address() as net.AddressInfo).port;

/**
 * Serves the repos in a sandbox folder over smart HTTP, at `${server.url}/<repo>`. The server lives in the test's
 * process, so its clients must not be run synchronously.
 *
 * - `credentials`: the `user:password` that every request must carry
 * - `filter`: whether partial clones are allowed
 * - `protocol`: 0 for a server that gives out only the tips of refs
 *
 * Set `server.fault` to a function that answers in the server's place. It gets the response and the proper reply.
 */
export async function gitServer(folder: Folder, { credentials = "", filter = false, protocol = 2 } = {}) {
  const traffic: { requests: number; bytes: number; fault?: Fault } = { requests: 0, bytes: 0 };
  const authorization = credentials && `Basic ${Buffer.from(credentials).toString("base64")}`;

  const server = http.createServer((request, response) => {
    traffic.requests++;
    if (authorization && request.headers.authorization !== authorization) {
      response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
      return;
    }
    const { pathname, search } = new URL(request.url ?? "/", "http://127.0.0.1");
    const backend = spawn("git", ["-c", `uploadpack.allowFilter=${filter}`, "http-backend"], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        ...folder.env,
        GIT_PROJECT_ROOT: folder.root,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: protocol === 2 ? request.headers["git-protocol"]?.toString() : undefined,
        PATH_INFO: decodeURIComponent(pathname),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      },
    });
    request.pipe(backend.stdin.on("error", () => {}));
    void backend.stdout.toArray().then((chunks) => {
      const { status, headers, body } = parseCgi(Buffer.concat(chunks));
      traffic.bytes += body.length;
      if (traffic.fault) traffic.fault(response, { status, headers, body });
      else reply(response, { status, headers, body });
    });
  });

  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  onTestFinished(close);
  const host = `127.0.0.1:${portOf(server)}`;
  return Object.assign(traffic, {
    url: `http://${host}`,
    urlWith: (userinfo: string) => `http://${userinfo}@${host}`,
    close,
  });
}

function reply(response: http.ServerResponse, { status, headers, body }: Reply) {
  response.writeHead(status, headers).end(body);
}

const halfOf = (body: Buffer) => body.subarray(0, (body.indexOf("PACK") + body.length) >> 1);
const atPack = (fault: Fault) => (response: http.ServerResponse, proper: Reply) =>
  (proper.body.includes("PACK") ? fault : reply)(response, proper);

export const FAULTS = {
  silence: () => {},
  stalledPack: atPack((response, { status, headers, body }) => response.writeHead(status, headers).write(halfOf(body))),
  cutPack: atPack((response, { status, headers, body }) =>
    response.writeHead(status, headers).write(halfOf(body), () => response.destroy()),
  ),
  /** As a proxy passes on a cut answer: in good form, but short. */
  shortPack: atPack((response, proper) => reply(response, { ...proper, body: halfOf(proper.body) })),
  status: (code: number) => (response: http.ServerResponse) => response.writeHead(code).end(),
  statusAtPack: (code: number) => atPack((response) => response.writeHead(code).end()),
};

/** Serves a sandbox folder over `git://`, and falls silent at the first chunk of an answer that `stallsAt` matches. */
export async function gitDaemon(folder: Folder, stallsAt?: RegExp) {
  const server = net.createServer((socket) => {
    const args = ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${folder.root}`];
    const daemon = spawn("git", args, { env: folder.env, stdio: ["pipe", "pipe", "ignore"] });
    socket.on("error", () => {}).pipe(daemon.stdin.on("error", () => {}));
    let isStalled = false;
    daemon.stdout.on("data", (chunk) => {
      isStalled ||= stallsAt?.test(chunk.toString("latin1")) ?? false;
      if (!isStalled) socket.write(chunk);
    });
    daemon.on("close", () => isStalled || socket.end());
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return `git://127.0.0.1:${portOf(server)}`;
}

function parseCgi(output: Buffer): Reply {
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, end).split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}
