/** The `only` of an inherited source, from what its dependents ask for and what is selected of them. */
import { ITEM_KINDS } from "../../formats/items/item-id.js";
import { isExclusion } from "../../formats/items/selection.js";
import type { Offer } from "../../formats/manifest/manifest.js";

/** `undefined` is all. */
export type Selection = string[] | undefined;

const KINDS: readonly string[] = [...ITEM_KINDS, "instructions"];

const kindOf = (entry: string): string => entry.split(":")[0] as string;
const isKind = (entry: string): boolean => KINDS.includes(entry);
const included = (only: Selection = []): string[] => only.filter((entry) => !isExclusion(entry));
const excluded = (only: Selection = []): string[] => only.filter(isExclusion);

function toSelection(entries: readonly string[]): Selection {
  return entries.length > 0 ? [...new Set(entries)].sort() : undefined;
}

/** An item or a plugin that is named from above comes even if it was not asked for. A kind only narrows. */
function narrow(asked: readonly string[], handed: readonly string[]): string[] {
  if (asked.length === 0 || handed.length === 0) return [...asked, ...handed];
  const kept = asked.filter((entry) =>
    kindOf(entry) === "plugin" ? handed.some(isKind) : handed.includes(kindOf(entry)),
  );
  const entries = [...handed.filter((entry) => !isKind(entry)), ...kept];
  // A plugin holds items of every kind, and a list with no entry would select all.
  const needsExclusions = entries.length === 0 || kept.some((entry) => kindOf(entry) === "plugin");
  const unwanted = KINDS.filter((kind) => entries.length === 0 || !handed.map(kindOf).includes(kind));
  return [...entries, ...(needsExclusions ? unwanted.map((kind) => `!${kind}`) : [])];
}

/** A marketplace requires only the entries that are selected, and each comes whole but for what is left out. */
export function handDown(asked: Selection, above: Selection, dependent: Offer): Selection {
  const handed = dependent.items === "undeclared" ? [] : included(above);
  return toSelection([...narrow(included(asked), handed), ...excluded(asked), ...excluded(above)]);
}

function takes(only: Selection = [], entry: string): boolean {
  const names = [entry, kindOf(entry)];
  if (names.some((name) => only.includes(`!${name}`))) return false;
  return only.every(isExclusion) || included(only).some((other) => names.includes(other) || kindOf(other) === entry);
}

/** What any of several chains selects. */
export function unite(selections: readonly Selection[]): Selection {
  const live = selections.filter((only) => !KINDS.every((kind) => only?.includes(`!${kind}`)));
  if (live.length <= 1) return (live.length === 1 ? live : selections)[0];
  const entries = live.flatMap((only) =>
    included(only).length > 0 ? included(only) : KINDS.filter((kind) => takes(only, kind)),
  );
  const hasAll = KINDS.every((kind) => entries.includes(kind));
  const exclusions = live.flatMap(excluded).filter((entry) => !live.some((only) => takes(only, entry.slice(1))));
  return toSelection([...(hasAll ? [] : entries), ...exclusions]);
}
