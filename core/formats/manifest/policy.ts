/** The manifest's `policy` section, and its exceptions by file hash. */
import type { PolicySection } from "../../../schema/generated/manifest.js";
import { listOf } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { identityOf, matchesPattern, patternIdentity } from "../../sources/identity.js";
import { withoutCredentials } from "../../sources/specifier.js";
import type { Report } from "./repositories.js";

export interface Policy {
  /** Patterns as they were written. Absent allows every source. */
  readonly allowed?: readonly string[];
  readonly required: readonly string[];
  readonly allowsFloating: boolean;
  readonly signed?: PolicySection["signed"];
  /** SSH public keys. Without them, git's own settings say whom to trust. */
  readonly signers?: readonly string[];
}

/** From a file's name to the SHA-256 of the content that a person has accepted. */
export type Exceptions = Readonly<Record<string, string>>;

export function readPolicy(section: PolicySection, report: Report): Policy {
  for (const key of ["allowed_sources", "required_sources"] as const) {
    for (const [index, pattern] of listOf(section[key]).entries()) {
      const hint = "write one such as `acme/*`, `git.example.com/platform/**` or `./contexts`";
      if (patternIdentity(pattern) === undefined) report([key, index], "this is not a pattern of sources", hint);
    }
  }
  const { allowed_sources, required_sources, floating_refs = true, signed, signers } = section;
  const allowed = allowed_sources === undefined ? undefined : listOf(allowed_sources);
  return { allowed, required: listOf(required_sources), allowsFloating: floating_refs, signed, signers };
}

/** Why the policy does not allow a source, if it does not. Folders are taken from `root`. */
export function sourceRefusal(
  { allowed }: Policy,
  url: string,
  root: string,
): { message: string; hint: string } | undefined {
  if (!allowed) return undefined;
  const identity = identityOf(url, root);
  if (identity !== undefined && allowed.some((pattern) => matchesPattern(pattern, identity))) return undefined;
  return {
    message: `the policy does not allow the source \`${withoutCredentials(url)}\``,
    hint:
      identity === undefined
        ? "write its URL plainly, with an ASCII host and without `..`, `?` or a remote helper"
        : `\`${identity}\` matches none of \`allowed_sources\`: ${quoteAll(allowed)}`,
  };
}
