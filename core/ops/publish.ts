import path from "node:path";
import type { PublishResult } from "../../schema/generated/output/publish.js";
import { findSource } from "../authoring/find-source.js";
import { planRelease } from "../authoring/publish/plan.js";
import type { Bump } from "../authoring/publish/version.js";
import { listReviewChanges } from "../authoring/review/changes.js";
import { allFindings } from "../authoring/review/findings.js";
import { readSourceVersion, type SourceVersion } from "../authoring/review/source-version.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { LOCK_NAME } from "../formats/lock/lock.js";
import { offersFiles } from "../formats/manifest/manifest.js";
import { hasErrors } from "../install/pipeline/findings.js";
import { folderAt } from "../sources/folder-at-commit.js";
import { requireCheckout } from "../sources/git/history.js";
import { renamesSince } from "../sources/git/log.js";
import { pushRelease } from "../sources/git/release.js";

export interface PublishOptions extends Session {
  readonly bump: Bump;
  readonly dryRun?: boolean;
  /** Asked before anything is tagged. */
  readonly confirm?: (release: PublishResult) => Promise<boolean>;
}

/** A tag on an application's repo may well start its deployment. */
function refuseProject({ snapshot, manifest, nodes }: SourceVersion): void {
  if (!snapshot.has(LOCK_NAME) || offersFiles(manifest) || nodes.size > 0) return;
  throw new ContextsError("usage", "this project installs context, and offers none to publish", {
    hint: "name the source's folder with `-C`",
  });
}

/** Releases the current commit of the source that `cwd` lies in. What is checked is that commit, not the disk. */
export async function publish({ bump, dryRun, confirm, ...session }: PublishOptions): Promise<PublishResult> {
  const source = await findSource(session);
  const checkout = requireCheckout(source.checkout, "`publish`");
  const { previous, ...release } = await planRelease(checkout, bump, session);
  const editionAt = (commit: string): Promise<SourceVersion> =>
    folderAt(checkout, commit, checkout.prefix).then(readSourceVersion);
  const head = await editionAt(release.commit);
  refuseProject(head);
  const findings = await allFindings(head, path.basename(source.root));
  const changes = previous
    ? listReviewChanges(
        await editionAt(previous.commit),
        head,
        await renamesSince(checkout, previous.commit, release.commit),
      )
    : listReviewChanges({ ...head, files: new Map(), nodes: new Map() }, head, new Map());
  const planned: PublishResult = {
    passed: !hasErrors(findings),
    published: false,
    bump,
    ...release,
    previous: previous?.tag,
    changes: changes.map(({ path: file, from, status, kind, tokens }) => ({ path: file, from, status, kind, tokens })),
    tokens: changes.reduce((sum, { tokens }) => sum + tokens, 0),
    findings,
  };
  if (!planned.passed || dryRun || (confirm && !(await confirm(planned)))) return planned;
  await pushRelease(checkout, release, `Release ${release.tag}\n`, session);
  return { ...planned, published: true };
}
