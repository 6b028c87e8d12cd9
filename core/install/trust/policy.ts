/** Checks a policy against the sources of a lock: those that the manifest lists, and any that came with them. */
import type { AuditFinding } from "../../../schema/generated/output/audit.js";
import type { Finding } from "../../../schema/generated/output.js";
import { rejectProblems } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { followedRequest, type Lock, type LockedSource } from "../../formats/lock/lock.js";
import { MANIFEST_NAME } from "../../formats/manifest/manifest.js";
import { type Policy, sourceRefusal } from "../../formats/manifest/policy.js";
import { identityOf, matchesPattern } from "../../sources/identity.js";
import { createSourceOpener } from "../../sources/open.js";
import { commitSignatureFault, refsFor, tagSignatureFault } from "../../sources/provenance.js";
import { findRef, isFullSha } from "../../sources/refs.js";
import type { RemoteRepository } from "../../sources/repository.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { inProjectFolderOf } from "../disk/local-layer.js";
import type { ProjectState } from "../disk/project-state.js";
import type { ManifestDraft } from "../resolve/manifest-draft.js";

export type PolicyViolation = Pick<AuditFinding, "code" | "message" | "hint"> & { readonly source?: string };

export interface PolicyContext {
  readonly root: string;
  readonly lock: Lock;
  /** Opened with any credentials that this run has. */
  readonly repositoryOf: (name: string, source: LockedSource) => Promise<RemoteRepository>;
}

export function policyContextOf({ project, loader, manifest, fetchUrls }: ManifestDraft, lock: Lock): PolicyContext {
  const repositoryOf: PolicyContext["repositoryOf"] = (name, { request }) => {
    const written = fetchUrls.get(name) ?? getOwn(manifest.sources, name)?.url;
    return loader.opener.repository(written && withoutCredentials(written) === request.url ? written : request.url);
  };
  return { root: project.root, lock, repositoryOf };
}

/** Needs no network. */
export function findDisallowed(
  policy: Policy,
  urls: Iterable<readonly [string, string]>,
  root: string,
): PolicyViolation[] {
  return [...urls].flatMap(([source, url]) => {
    const refusal = sourceRefusal(policy, url, root);
    return refusal ? { code: "source-not-allowed" as const, source, ...refusal } : [];
  });
}

function lockedUrls({ sources }: Lock): [string, string][] {
  return [...sources].map(([name, { request }]) => [name, request.url]);
}

/** A source that feeds no target and gives no item is as good as absent. */
function findMissing({ required }: Policy, lock: Lock | undefined, root: string): PolicyViolation[] {
  const feeding = new Set([
    ...[...(lock?.targets.values() ?? [])].flatMap(({ layers }) => layers.map(({ source }) => source)),
    ...[...(lock?.items.values() ?? [])].flatMap(({ source, held }) => (held ? [] : source)),
  ]);
  const present = (lock ? lockedUrls(lock) : []).flatMap(
    ([name, url]) => (feeding.has(name) && identityOf(url, root)) || [],
  );
  return required
    .filter((pattern) => !present.some((identity) => matchesPattern(pattern, identity)))
    .map((pattern) => ({
      code: "source-required",
      message: `the policy requires the source \`${pattern}\`, which is not installed`,
      hint: "install it with `contexts add`",
    }));
}

/** Whether what was asked for names this commit for good: by its SHA, or by a git tag. */
async function isFixed(repository: RemoteRepository, source: LockedSource, commit: string): Promise<boolean> {
  const { resolved } = source;
  const { ref, version } = followedRequest(source);
  if (ref !== undefined && isFullSha(ref)) return ref.toLowerCase() === commit;
  const isExact = version !== undefined && resolved?.replace(/^v/, "") === version.replace(/^=?v?/, "");
  const name = isExact ? resolved : ref?.replace(/^(?:refs\/)?tags\//, "");
  if (name === undefined) return false;
  const listing = await refsFor(repository, `refs/tags/${name}`, commit);
  if (getOwn(listing.commits, `refs/tags/${name}`) === commit) return true;
  return !isExact && !findRef(listing, name) && commit.startsWith(name.toLowerCase());
}

async function signatureFaultOf(
  { signed, signers }: Policy,
  repository: RemoteRepository,
  { resolved: tag }: LockedSource,
  commit: string,
): Promise<string | undefined> {
  const short = commit.slice(0, 12);
  if (signed === "commits") {
    const fault = await commitSignatureFault(repository, commit, signers);
    return fault && `its commit ${short} ${fault}`;
  }
  const ref = `refs/tags/${tag}`;
  if (tag === undefined || !getOwn((await refsFor(repository, ref, commit)).commits, ref)) {
    return "it is not pinned to a git tag";
  }
  const fault = await tagSignatureFault(repository, { tag, commit }, signers);
  return fault && `its git tag \`${tag}\` ${fault}`;
}

async function pinViolations(
  policy: Policy,
  context: PolicyContext,
  name: string,
  source: LockedSource,
): Promise<PolicyViolation[]> {
  const { commit, request } = source;
  // A folder of the project is pinned and reviewed with the project.
  if ((policy.allowsFloating && !policy.signed) || inProjectFolderOf(context.root, request, source) !== undefined) {
    return [];
  }
  const pinned =
    commit && isFullSha(commit) ? { commit, repository: await context.repositoryOf(name, source) } : undefined;
  const violations: PolicyViolation[] = [];
  if (!policy.allowsFloating && !(pinned && (await isFixed(pinned.repository, source, pinned.commit)))) {
    const { ref, version } = followedRequest(source);
    const asked = version ?? ref;
    const followed = asked ? `\`${asked}\`` : pinned ? "the default branch" : "a working tree";
    violations.push({
      code: "floating-ref",
      source: name,
      message: `the policy allows no floating refs, but \`${name}\` follows ${followed}, which is no commit or git tag of its pin`,
      hint: source.requiredBy
        ? `list its URL in the manifest with a \`ref\`, since other sources alone ask for it`
        : `name one after \`#\` in \`contexts add\`, or with \`contexts update ${name} --ref\``,
    });
  }
  const fault =
    policy.signed &&
    (pinned ? await signatureFaultOf(policy, pinned.repository, source, pinned.commit) : "it is a working tree");
  if (fault) {
    violations.push({
      code: "unsigned",
      source: name,
      message: `the policy requires signed ${policy.signed}, and \`${name}\` fails: ${fault}`,
      hint: `pin a signed one; the trusted keys are ${policy.signers ? "the policy's `signers`" : "those that your git trusts"}`,
    });
  }
  return violations;
}

/** A source that is not allowed is never contacted. */
export async function findPolicyViolations(policy: Policy, context: PolicyContext): Promise<PolicyViolation[]> {
  const { lock, root } = context;
  const disallowed = findDisallowed(policy, lockedUrls(lock), root);
  const allowed = [...lock.sources].filter(([name]) => !disallowed.some(({ source }) => source === name));
  const ofPins = await Promise.all(allowed.map(([name, source]) => pinViolations(policy, context, name, source)));
  return [...disallowed, ...findMissing(policy, lock, root), ...ofPins.flat()];
}

function reject(violations: readonly PolicyViolation[]): void {
  const problems = violations.map(({ message, hint }) => ({ file: MANIFEST_NAME, message, hint }));
  rejectProblems("policy", problems);
}

/** Required sources are added one at a time, so a run that brings one in is only warned of the others. */
export async function enforceOnResolved(policy: Policy, draft: ManifestDraft, lock: Lock): Promise<Finding[]> {
  const violations = await findPolicyViolations(policy, policyContextOf(draft, lock));
  const missing = violations.filter(({ code }) => code === "source-required");
  const before = findMissing(policy, draft.locks.sides[0], draft.project.root).map(({ message }) => message);
  const isProgress = missing.length < before.length && missing.every(({ message }) => before.includes(message));
  reject(isProgress ? violations.filter((violation) => !missing.includes(violation)) : violations);
  return missing.map(({ code, message, hint }) => ({ code, severity: "warning", message, hint }));
}

export async function enforceOnLocked(
  policy: Policy,
  { project: { root }, lock }: ProjectState,
  session: Session,
): Promise<void> {
  const opener = createSourceOpener(root, session);
  const repositoryOf: PolicyContext["repositoryOf"] = (_, { request }) => opener.repository(request.url);
  reject(await findPolicyViolations(policy, { root, lock, repositoryOf }));
}
