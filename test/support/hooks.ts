/** Calls the hooks as a coding tool does. */
import { expect } from "vitest";
import type { Folder } from "./sandbox.js";

/** What the hook prints, parsed. It must always exit 0 and keep stderr empty. */
export async function call(project: Folder, name: string, event: object | string, flags: string[] = [], env = {}) {
  const input = typeof event === "string" ? event : JSON.stringify({ cwd: project.root, ...event });
  const { code, stdout, stderr } = await project.runWith({ input, env }, "hook", name, ...flags);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout === "" ? undefined : JSON.parse(stdout);
}

export async function verdict(project: Folder, event: object | string, agent?: string, env = {}) {
  const output = await call(project, "pre-tool-use", event, agent ? ["--agent", agent] : [], env);
  const { permissionDecision, permissionDecisionReason } = output?.hookSpecificOutput ?? {};
  return output ? `${permissionDecision}: ${permissionDecisionReason}` : "silent";
}
