/** What `run`, `ship` and `task` set up before they start agents or commands. */
import type { Environment } from "../../sources/git/run.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import { withCancellation } from "../records/cancel-request.js";
import type { Run } from "../records/run-record.js";
import { chooseRunner, type Runner } from "../runners/choose.js";
import { type InstallerOptions, installContext } from "./install-context.js";
import type { WorkOptions } from "./options.js";
import type { RunContext } from "./run-context.js";

export function withRunContext<T>(
  run: Run,
  approvedPlan: ApprovedPlan,
  options: WorkOptions & InstallerOptions & { readonly env?: Environment },
  work: (context: RunContext) => Promise<T>,
): Promise<T> {
  const { env = process.env } = options;
  let chosen: Runner | undefined;
  function runner(): Runner {
    const name = options.runner ?? run.record.runner ?? approvedPlan.settings.runner;
    chosen ??= chooseRunner(name, approvedPlan.runners, env);
    run.record.runner = chosen.name;
    return chosen;
  }
  const installIn: RunContext["installContext"] = (...roots) => installContext(options, ...roots);
  return withCancellation(run, options.signal, (signal) =>
    work({ run, approvedPlan, session: options, signal, env, runner, installContext: installIn }),
  );
}
