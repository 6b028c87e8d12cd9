import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { checkOutput, type Json } from "./output-schemas.js";
import { type Folder, PROGRAM, PROGRAM_ARGS } from "./sandbox.js";

/** Serves the dashboard of a folder until the test ends, on any free port unless `flags` are given. */
export async function startDashboard(folder: Folder, flags = ["--port", "0"]) {
  const child = spawn(PROGRAM, [...PROGRAM_ARGS, "dashboard", "--json", ...flags], {
    cwd: folder.root,
    env: folder.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const { url, port, token, error } = checkOutput(JSON.parse(line));
  if (error) throw new Error(error.message);
  /** Calls the API: a GET, or with a body a POST. The answer is its JSON, with the HTTP status as `status`. */
  async function api(route: string, body?: object) {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(new URL(`/api/${route}`, url), {
      ...init,
      headers: { Authorization: `Bearer ${token}` },
    });
    return { ...((await response.json()) as Json), status: response.status };
  }
  return { url, port, token, child, api };
}
