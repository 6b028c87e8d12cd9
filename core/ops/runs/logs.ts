import type { RunLogs } from "../../../schema/generated/output/runs.js";
import { ContextsError } from "../../base/error.js";
import type { LogsOptions } from "../../work/execution/options.js";
import { chooseWorkerOrGate } from "../../work/records/choose-run.js";
import { listAttempts, readAttempt } from "../../work/reports/logs.js";

/** Lists a run's logs, or reads the end of those of one attempt. */
export async function runsLogs(options: LogsOptions): Promise<RunLogs> {
  const { run, name } = chooseWorkerOrGate(options);
  const { id } = run.record;
  if (name !== undefined) return readAttempt(run, name, options);
  if (options.attempt === undefined && !options.follow && !options.prompt) return { id, attempts: listAttempts(run) };
  throw new ContextsError("usage", "`--attempt`, `--show-prompt` and `--follow` need a worker or a gate", {
    hint: `name one from \`contexts runs show ${id}\``,
  });
}
