import { spawnSync } from "node:child_process";
import { RESULT_SCHEMA } from "../../core/work/agents/result.js";
import type { Folder } from "./sandbox.js";

/** A writing job in a sandbox folder, with its logs in that sandbox's HOME. */
export function jobIn(folder: Folder, changes = {}) {
  return {
    archetype: "implementer",
    worker: "api",
    cwd: folder.root,
    prompt: "Do the task.",
    contract: { writes: ["src/**"] },
    schema: RESULT_SCHEMA,
    writes: true,
    commands: [],
    logs: `${folder.env.HOME}/logs, kept`,
    env: folder.env,
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    ...changes,
  };
}

/** A process that has ended stays listed, as a zombie, until it is collected. */
export function isRunning(pid: number | string) {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${Number(pid)}`], { encoding: "utf8" }).stdout);
}
