import type { VerifyResult } from "../../schema/generated/output/verify.js";
import { findActivity } from "../authoring/drift/activity.js";
import { openDriftContext } from "../authoring/drift/context.js";
import { findLastReviews } from "../authoring/drift/last-reviews.js";
import { findMissingPaths } from "../authoring/drift/missing-paths.js";
import { findBrokenReferences } from "../authoring/drift/references.js";
import type { Session } from "../base/session.js";
import { findProject } from "../install/disk/project.js";
import { hasErrors } from "../install/pipeline/findings.js";
import { byPathAndLine } from "../install/trust/finding.js";

/** Compares the nodes that the project installs with the history of its code. */
export async function drift(session: Session = {}): Promise<VerifyResult> {
  const context = await openDriftContext(findProject(session), session);
  const [gone, [lastReviews, undated]] = await Promise.all([findMissingPaths(context), findLastReviews(context)]);
  const activity = await findActivity(context, lastReviews);
  const broken = [...context.lock.sources.keys()].flatMap((source) => findBrokenReferences(context, source));
  const findings = [...gone, ...undated, ...activity, ...broken];
  return {
    passed: !hasErrors(findings),
    root: context.checkout.prefix,
    nodes: context.nodeSet.nodes.size,
    mappings: context.lock.targets.size,
    findings: findings.sort(byPathAndLine),
    fixes: [],
    applied: false,
  };
}
