/** What follows from the lock's entry for an item. */
import type { LockedItem } from "../../../schema/generated/lock.js";
import { type ItemName, itemId, parseItemId } from "../items/item-id.js";

export type { LockedItem };

export type LockedItems = ReadonlyMap<string, LockedItem>;

/** The lock has checked its ids. */
export const nameOfItem = (id: string): ItemName => parseItemId(id) as ItemName;

/** The item's id in its source, whatever name it is installed under. */
export function originalId(id: string, { original }: LockedItem): string {
  return original === undefined ? id : itemId({ ...nameOfItem(id), name: original });
}

/** Its key under `allow_run`. */
export const approvalKey = (id: string, item: LockedItem): string => `${item.source}:${originalId(id, item)}`;

/** Its folder, links and files, and the settings files that hold a member of it. */
export function pathsOfItem({ folder, inProject, links = [], outputs = [] }: LockedItem): string[] {
  return [...new Set([...(folder && !inProject ? [folder] : []), ...links, ...outputs.map(({ path }) => path)])];
}
