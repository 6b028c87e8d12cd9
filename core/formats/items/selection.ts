/** A source's `only`: entries are `kind`, `kind:name` or `plugin:name`, and one that starts with `!` leaves out. */
import { type ItemName, isItemKind, itemId } from "./item-id.js";

/** The kind that stands for a source's mappings and nodes. */
const INSTRUCTIONS = "instructions";

export interface Selectable extends ItemName {
  readonly plugins: readonly string[];
}

export const isExclusion = (entry: string): boolean => entry.startsWith("!");

/** The entries that name an item. */
export function entriesFor(item: Selectable): string[] {
  return [item.kind, itemId(item), ...item.plugins.map((plugin) => `plugin:${plugin}`)];
}

function selects(only: readonly string[], entries: readonly string[]): boolean {
  if (entries.some((entry) => only.includes(`!${entry}`))) return false;
  return only.every(isExclusion) || entries.some((entry) => only.includes(entry));
}

export const selectsItem = (only: readonly string[] = [], item: Selectable): boolean => selects(only, entriesFor(item));

/** Whether all of a plugin is selected or, without one, all of the source. */
export const selectsWhole = (only: readonly string[], plugin?: string): boolean =>
  selects(only, plugin === undefined ? [] : [`plugin:${plugin}`]);

export const selectsInstructions = (only: readonly string[] = []): boolean => selects(only, [INSTRUCTIONS]);

export function isSelector(entry: string): boolean {
  const [, kind = "", name] = /^!?([a-z]+)(?::(\S.*))?$/.exec(entry) ?? [];
  return isItemKind(kind) || (name === undefined ? kind === INSTRUCTIONS : kind === "plugin");
}

export const SELECTOR_HINT =
  "write a kind (`skill`, `rule`, `command`, `subagent`, `mcp`, `hook` or `instructions`), `kind:name` or `plugin:name`";
