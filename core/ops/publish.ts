import path from "node:path";
import type { PublishResult } from "../../schema/generated/output/publish.js";
import { findSource } from "../authoring/find-source.js";
import { type Bump, planRelease, refuseProject, removalWarnings } from "../authoring/publish/plan.js";
import { listReviewChanges } from "../authoring/review/changes.js";
import { allFindings } from "../authoring/review/findings.js";
import { listItemChanges } from "../authoring/review/item-changes.js";
import { readVersionAt } from "../authoring/review/source-version.js";
import type { Session } from "../base/session.js";
import { hasErrors } from "../install/pipeline/findings.js";
import { requireCheckout } from "../sources/git/history.js";
import { renamesSince } from "../sources/git/log.js";
import { pushRelease } from "../sources/git/release.js";

export interface PublishOptions extends Session {
  readonly bump: Bump;
  readonly dryRun?: boolean;
  /** Asked before anything is tagged. */
  readonly confirm?: (release: PublishResult) => Promise<boolean>;
}

/** Releases the current commit of the source that `cwd` lies in. What is checked is that commit, not the disk. */
export async function publish({ bump, dryRun, confirm, ...session }: PublishOptions): Promise<PublishResult> {
  const source = await findSource(session);
  const checkout = requireCheckout(source.checkout, "`publish`");
  const { previous, ...release } = await planRelease(checkout, bump, session);
  const name = path.basename(source.root);
  const head = await readVersionAt(checkout, release.commit, name);
  refuseProject(head);
  const findings = await allFindings(head, name);
  const base = previous
    ? await readVersionAt(checkout, previous.commit, name)
    : { ...head, files: new Map(), nodes: new Map(), items: [] };
  const renames = previous ? await renamesSince(checkout, previous.commit, release.commit) : new Map();
  const changes = listReviewChanges(base, head, renames);
  const items = await listItemChanges(base.items, head.items);
  const planned: PublishResult = {
    passed: !hasErrors(findings),
    published: false,
    bump,
    ...release,
    previous: previous?.tag,
    changes: changes.map(({ path: file, from, status, kind, tokens }) => ({ path: file, from, status, kind, tokens })),
    tokens: changes.reduce((sum, { tokens }) => sum + tokens, 0),
    items,
    findings: [...findings, ...removalWarnings(items ?? [], bump, previous?.tag)],
  };
  if (!planned.passed || dryRun || (confirm && !(await confirm(planned)))) return planned;
  await pushRelease(checkout, release, `Release ${release.tag}\n`, session);
  return { ...planned, published: true };
}
