import { type ContextsError, toContextsError } from "../../base/error.js";

const MAX_CHARACTERS = 2000;

/** A hook is offline though nobody passed the flag, so a hint to leave the flag out would not help. */
const cureOf = ({ hint }: ContextsError): string | undefined =>
  hint?.includes("`--offline`") ? "hooks never fetch, so run `contexts install`" : hint;

/** What went wrong in a hook, and what cures it. */
export function describeFailure(thrown: unknown): string {
  const error = toContextsError(thrown);
  const cure = cureOf(error);
  return error.message.slice(0, MAX_CHARACTERS) + (cure ? `\nhint: ${cure}` : "");
}
