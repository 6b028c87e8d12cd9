/** Why a snapshot cannot give a file, in the same words for every kind of source. */
import { ContextsError } from "../base/error.js";

export function unsafeLink(path: string): ContextsError {
  return new ContextsError("unsafe-path", `\`${path}\` is a symlink that does not lead to a file of its source`, {
    hint: "replace it with the file itself",
  });
}

export function noSuchFile(path: string): ContextsError {
  return new ContextsError("invalid-source", `the source has no file \`${path}\``, {
    hint: "check its spelling and letter case, and that git does not ignore it",
  });
}
