import { ContextsError } from "../../base/error.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { DEFAULT_TAG } from "./manifest.js";

const lacking = (tag: string): string => `no source has the tag \`${tag}\``;

/** `place` is the file and line that asked for the tag, unless the command line did. */
export function requireTag(tag: string, offered: Iterable<string>, place?: string): void {
  const known = new Set([DEFAULT_TAG, ...offered]);
  if (known.has(tag)) return;
  const message = `${lacking(tag)}; the tags are ${quoteAll(known, 50)}`;
  const otherwise = place
    ? "run `contexts update --tag default`"
    : "run `contexts update` first if the tag is newer than the pinned commits";
  throw new ContextsError("unknown-tag", place ? `${place}: ${message}` : message, {
    hint: suggest(tag, known) ?? `choose one of them, or ${otherwise}`,
  });
}

/** Whether this is the error for a tag that the command line asked for, and not one that a manifest names. */
export function isUnknownTag(error: unknown, tag: string): error is ContextsError {
  return error instanceof ContextsError && error.code === "unknown-tag" && error.message.startsWith(lacking(tag));
}
