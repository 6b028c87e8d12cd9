import type { Snapshot } from "../../sources/snapshot.js";
import type { Item } from "./item.js";
import type { ItemPatterns } from "./item-id.js";

export interface ItemQuery {
  /** How messages name the source. */
  readonly source: string;
  /** From the source's manifest: its root's, then its tag's, which win a name. Absent for a repo read as it stands. */
  readonly declared?: readonly ItemPatterns[];
  /** `kind`, `kind:name` or `plugin:name`; `!` leaves out. Default: all. */
  readonly only?: readonly string[];
  /** Files and folders that are not on offer, because `contexts` installed them into this source's folder. */
  readonly skipped?: readonly string[];
}

export interface SelectedItems {
  readonly items: readonly Item[];
  /** The entries of `only` that name nothing on offer, each with a hint. */
  readonly unmatched: readonly { readonly entry: string; readonly hint: string }[];
  /** What the source holds that is no item, such as a hook that is a prompt, a sentence each. */
  readonly notes: readonly string[];
}

/** A marketplace entry that lives in another repo. */
export interface RemotePlugin {
  readonly name: string;
  readonly url: string;
  readonly path?: string;
  readonly ref?: string;
}

export declare function readItems(snapshot: Snapshot, query: ItemQuery): Promise<SelectedItems>;
export declare function findRemotePlugins(snapshot: Snapshot, query: ItemQuery): Promise<RemotePlugin[]>;
