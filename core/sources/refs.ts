/** Finds names in a repository's listing of refs. */
import { ContextsError } from "../base/error.js";
import { suggest } from "../base/suggest.js";
import { quoteAll } from "../base/words.js";
import type { RefListing } from "./git/backend.js";

export interface FoundRef {
  readonly commit: string;
  /** The branch or git tag that gave the commit. */
  readonly resolved?: string;
}

export function isFullSha(text: string): boolean {
  return /^(?:[\da-f]{40}|[\da-f]{64})$/i.test(text);
}

/** Git abbreviates to no fewer than four digits. */
export function mayBeSha(text: string): boolean {
  return /^[\da-f]{4,64}$/i.test(text);
}

/** In the order of gitrevisions(7), where a git tag wins over a branch of the same name. */
export function findRef({ commits, head }: RefListing, name: string): FoundRef | undefined {
  for (const ref of [name, `refs/${name}`, `refs/tags/${name}`, `refs/heads/${name}`]) {
    const commit = Object.hasOwn(commits, ref) ? commits[ref] : undefined;
    if (commit) return { commit, resolved: (ref === "HEAD" ? head : ref)?.replace(/^refs\/(?:heads|tags)\//, "") };
  }
  return undefined;
}

export function namesOf({ commits }: RefListing, kind: "heads" | "tags"): string[] {
  const prefix = `refs/${kind}/`;
  return Object.keys(commits).flatMap((ref) => (ref.startsWith(prefix) ? ref.slice(prefix.length) : []));
}

/** Splits `<ref>/<path>` after the longest ref that exists, or else after the first segment, which may be a commit. */
export function splitTreePath(listing: RefListing, treePath: string): { ref: string; root?: string } {
  const segments = treePath.split("/");
  const last = segments.findLastIndex((_, index) => findRef(listing, segments.slice(0, index + 1).join("/")));
  const length = Math.max(last + 1, 1);
  return { ref: segments.slice(0, length).join("/"), root: segments.slice(length).join("/") || undefined };
}

export function missingRef(url: string, listing: RefListing, ref: string): ContextsError {
  const [branches, tags] = [namesOf(listing, "heads"), namesOf(listing, "tags")];
  const existing = [
    branches.length > 0 && `its branches are ${quoteAll(branches)}`,
    tags.length > 0 && `its git tags are ${quoteAll(tags)}`,
  ].filter(Boolean);
  const lacking = ref === "HEAD" ? "default branch" : `branch, git tag or commit \`${ref}\``;
  const hint = [suggest(ref, [...branches, ...tags]), existing.join("; ") || "it is empty: push a commit first"];
  return new ContextsError("missing-ref", `\`${url}\` has no ${lacking}`, { hint: hint.filter(Boolean).join(" ") });
}
