/** An item goes by its kind and its name, as in `skill:pdf`. */
export const ITEM_KINDS = ["skill", "rule", "command", "subagent", "mcp", "hook"] as const;

export type ItemKind = (typeof ITEM_KINDS)[number];

export interface ItemName {
  readonly kind: ItemKind;
  readonly name: string;
}

export const itemId = ({ kind, name }: ItemName): string => `${kind}:${name}`;

export const isItemKind = (word: string): word is ItemKind => ITEM_KINDS.includes(word as ItemKind);

/** A name becomes a file name and a key of a settings file, in every tool. */
export const isItemName = (name: string): boolean => /^[a-z\d](?:[\w.-]{0,126}\w)?$/i.test(name);

export function parseItemId(id: string): ItemName | undefined {
  const colon = id.indexOf(":");
  const [kind, name] = [id.slice(0, colon), id.slice(colon + 1)];
  return isItemKind(kind) && isItemName(name) ? { kind, name } : undefined;
}

/** The key under which a source's `contexts.yml` names the items of each kind. */
export const ITEM_SECTIONS = {
  skill: "skills",
  rule: "rules",
  command: "commands",
  subagent: "subagents",
  mcp: "mcp",
  hook: "hooks",
} as const;

/** Paths or globs from the source's root. */
export type ItemPatterns = Readonly<Partial<Record<ItemKind, readonly string[]>>>;
