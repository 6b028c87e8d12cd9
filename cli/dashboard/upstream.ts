import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ContextsError } from "../../core/base/error.js";
import type { Session } from "../../core/base/session.js";
import type { FleetResult } from "../../core/install/fleet/run-in-repos.js";
import { refuseOffline } from "../../core/install/resolve/unlock-pins.js";
import { type UpstreamAnswer, upstreamAnswers } from "../../core/ops/fleet/standings.js";
import { runProcess } from "../../core/work/process/run-process.js";
import type { StatusResult } from "../../schema/generated/output/status.js";
import { ownCommand } from "../own-command.js";

/** `status -r --remote` runs as a process group of its own, so that `signal` ends git and all that git started. */
export async function askUpstream(session: Session, signal: AbortSignal): Promise<UpstreamAnswer[]> {
  refuseOffline(session);
  const folder = await mkdtemp(join(tmpdir(), "contexts-upstream-"));
  const [stdout, stderr] = [join(folder, "stdout"), join(folder, "stderr")];
  try {
    const command = ownCommand("status", "-r", "--remote", "--json");
    const cwd = session.cwd ?? process.cwd();
    await runProcess({ command, cwd, env: process.env, stdout, stderr, timeoutMs: Infinity, signal });
    const report: Partial<FleetResult<StatusResult>> = JSON.parse((await readFile(stdout, "utf8")) || "{}");
    if (report.projects) return upstreamAnswers(report.projects);
    throw new ContextsError("unreachable", "the check of upstream did not finish", {
      hint: "see why with `contexts status -r --remote`",
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
