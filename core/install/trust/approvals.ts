/** `install` starts at the lock, so it checks for itself that a person has approved what the lock's items run. */
import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { approvalKey, isBuiltIn, type LockedItem, nameOfItem, originalId } from "../../formats/lock/items.js";
import { LOCK_NAME, type Lock } from "../../formats/lock/lock.js";
import type { Manifest } from "../../formats/manifest/manifest.js";

export function isApproved(allowRun: Manifest["allowRun"], id: string, item: LockedItem): boolean {
  // These run only `contexts`, and `recoverBuiltIn` takes no other command from a lock.
  if (isBuiltIn(item)) return true;
  if (!item.runs && !["mcp", "hook"].includes(nameOfItem(id).kind)) return true;
  return item.sha256 !== undefined && getOwn(allowRun, approvalKey(id, item)) === item.sha256;
}

/** With fewer digits, an author could find two versions of an item that start alike. */
export const HASH_DIGITS = 32;

/** What `--allow-run` takes to approve this version of an item and no other. */
export const approvalWord = (id: string, hash: string): string => `${id}@${hash.slice(0, HASH_DIGITS)}`;

/** `mcp:tracker` may also be written with its source before it, or as `tracker`. */
export function approvalNames(id: string, item: LockedItem): string[] {
  const original = originalId(id, item);
  return [approvalKey(id, item), id, original, nameOfItem(original).name];
}

export function refuseUnapproved({ items }: Lock, allowRun: Manifest["allowRun"]): void {
  const ids = [...items].flatMap(([id, item]) => (item.held || isApproved(allowRun, id, item) ? [] : id));
  if (ids.length === 0) return;
  throw new ContextsError(
    "unapproved",
    `\`${LOCK_NAME}\` installs ${quoteAll(ids)}, which \`allow_run\` does not approve`,
    {
      hint: "run `contexts sync`, which holds back what is not approved",
    },
  );
}
