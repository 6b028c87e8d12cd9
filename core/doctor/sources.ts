import type { Session } from "../base/session.js";
import type { Lock, SourceRequest } from "../formats/lock/lock.js";
import type { Manifest } from "../formats/manifest/manifest.js";
import type { Project } from "../install/disk/project.js";
import { createPolicyOpener } from "../install/resolve/source-loader.js";
import type { SourceOpener } from "../sources/open.js";
import { isFullSha } from "../sources/refs.js";
import { withoutCredentials } from "../sources/specifier.js";
import { type CheckOutcome, type CompletedCheck, runCheck, skippedCheck } from "./run-check.js";

/** Those that the manifest lists and those that they bring in; without a manifest, all that are locked. */
export function sourcesToCheck(manifest: Manifest | undefined, lock: Lock | undefined): Record<string, SourceRequest> {
  const listed = manifest?.sources ?? {};
  // Only the manifest has a repository's credentials.
  const written = new Map(Object.values(listed).map(({ url }) => [withoutCredentials(url), url]));
  const others = [...(lock?.sources ?? [])]
    .filter(([name, { requiredBy }]) => !manifest || (requiredBy && !Object.hasOwn(listed, name)))
    .map(([name, { request }]) => [name, { ...request, url: written.get(request.url) ?? request.url }] as const);
  return { ...listed, ...Object.fromEntries(others) };
}

/** Whether a source answers and has what the manifest asks for. It lists refs, and fetches no files. */
async function checkSourceAccess(
  opener: SourceOpener,
  request: SourceRequest,
  session: Session,
): Promise<CheckOutcome> {
  if (session.offline) return skippedCheck("not contacted, as `--offline` was given");
  const pin = await opener.pin(request);
  if (pin.commit === undefined) await opener.open(request, pin);
  // A full SHA is its own pin, so the remote has not been asked anything yet.
  else if (isFullSha(request.ref ?? "")) await opener.classify(request.url, "HEAD");
  return { summary: `reachable (${withoutCredentials(request.url)})` };
}

export function checkSources(
  project: Project,
  requests: Record<string, SourceRequest>,
  session: Session,
): Promise<CompletedCheck<CheckOutcome>>[] {
  const opener = createPolicyOpener(project, session);
  return Object.entries(requests).map(([name, request]) =>
    runCheck(`source ${name}`, () => checkSourceAccess(opener, request, session), "cannot be fetched"),
  );
}
