import path from "node:path";
import type { RunView } from "../../schema/generated/output/run.js";
import { ContextsError } from "../base/error.js";
import type { PlanOptions } from "../work/execution/options.js";
import { deriveApprovedPlan } from "../work/plan/approved-plan.js";
import { planFromSpec } from "../work/planning/from-spec.js";
import { type ProposedPlan, savePlan } from "../work/planning/save-plan.js";
import { readSpec } from "../work/planning/spec.js";
import { findRunStorage } from "../work/records/storage.js";
import { viewRun } from "../work/reports/run-view.js";
import { openRunWorkspace } from "../work/workspace/workspace.js";

export type { PlanOptions };

export interface PlanResult extends RunView {
  /** Whether it takes the place of a plan that had not started. */
  readonly replaced: boolean;
  /** Copies of the files of that plan that someone had edited. */
  readonly setAside: readonly string[];
}

/** Makes a run that waits for approval. */
export async function plan(options: PlanOptions): Promise<PlanResult> {
  const { spec: file } = options;
  const request = options.prompt?.trim() ?? "";
  if ((file === undefined) === (request === "")) {
    const problem = request ? "takes a spec or `--prompt`, not both" : "needs a spec or `--prompt`";
    throw new ContextsError("usage", `\`plan\` ${problem}`, {
      hint: 'run `contexts plan <spec.md>`, or `contexts plan --prompt "I need…"`',
    });
  }
  const spec = file === undefined ? undefined : readSpec(path.resolve(options.cwd ?? ".", file), file);
  const workspace = await openRunWorkspace(findRunStorage(options), options);

  async function save(proposed: ProposedPlan): Promise<PlanResult> {
    const approvedPlan = await deriveApprovedPlan(workspace, proposed.draft, options);
    const { run, ...saved } = await savePlan(workspace.storage, proposed, options.dryRun);
    return { ...viewRun(run, approvedPlan), ...saved };
  }
  if (spec) return save(planFromSpec(workspace, spec));
  const { withRequestPlanned } = await import("../work/planning/from-request.js");
  const [{ teamContext }, { installContext }, { install }] = await Promise.all([
    import("./context.js"),
    import("../work/execution/install-context.js"),
    import("./install.js"),
  ]);
  const { offline, onProgress } = options;
  return withRequestPlanned(workspace, request, save, {
    ...options,
    selectContext: (cwd) => teamContext({ cwd, query: request, offline, onProgress }),
    installContext: (...roots) => installContext({ ...options, install }, ...roots),
  });
}
