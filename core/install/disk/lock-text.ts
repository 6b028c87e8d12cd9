/** Apart from the parser, which a hook that has seen this text before never loads. */
import { hasConflict } from "../../base/conflict.js";
import { ContextsError } from "../../base/error.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { type Project, readLockText, readManifestText } from "./project.js";

export function noLockError(project: Project): ContextsError {
  const hint = /^sources:/m.test(readManifestText(project).text ?? "")
    ? "create it from the manifest with `contexts sync`"
    : "install a first source with `contexts add <source>`";
  return new ContextsError("no-lock", `there is no \`${LOCK_NAME}\` in \`${project.root}\``, { hint });
}

/** The lock, for a command that cannot repair it. */
export function requireLockText(project: Project): string {
  const text = readLockText(project);
  if (text === undefined) throw noLockError(project);
  if (hasConflict(text)) {
    throw new ContextsError("conflicted-lock", `\`${LOCK_NAME}\` has merge conflict markers`, {
      hint: "merge it with `contexts sync`, or with `contexts update` where both sides moved one source",
    });
  }
  return text;
}
