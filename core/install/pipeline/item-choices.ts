/** Turns what `add` and `remove` are told about items into edits of the manifest. */
import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import { suggest } from "../../base/suggest.js";
import { isItemName, parseItemId } from "../../formats/items/item-id.js";
import { isExclusion, isSelector, SELECTOR_HINT } from "../../formats/items/selection.js";
import { listedAbove } from "../../formats/lock/dependencies.js";
import { approvalKey, isBuiltIn, originalId } from "../../formats/lock/items.js";
import { sourceEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import type { ManifestDraft } from "../resolve/manifest-draft.js";

export interface ItemChoices {
  /** `kind`, `kind:name` or `plugin:name`. A leading `!` leaves it out. */
  readonly only?: readonly string[];
  /** From an item, as `kind:name`, to another name for it. */
  readonly as?: Readonly<Record<string, string>>;
  /** Coding tools to give items to, beside those that the manifest names. */
  readonly tools?: readonly string[];
}

const usage = (message: string, hint: string): ContextsError => new ContextsError("usage", message, { hint });

/** Adding takes nothing away but what it excludes, so a source that has all its items keeps them. */
function widened(before: readonly string[] | undefined, typed: readonly string[]): string[] | undefined {
  const isUndone = (entry: string): boolean =>
    !typed.includes(entry) && typed.some((other) => entry === `!${other}` || entry.startsWith(`!${other}:`));
  const hadAll = before?.every(isExclusion);
  const added = typed.filter((entry) => !hadAll || isExclusion(entry));
  const kept = (before ?? []).filter((entry) => !isUndone(entry));
  const only = [...new Set([...kept, ...added])];
  return only.length > 0 ? only : undefined;
}

export function checkSelectors(only: readonly string[]): void {
  const wrong = only.find((entry) => !isSelector(entry));
  if (wrong !== undefined) throw usage(`\`--only ${wrong}\` names no kind of item`, SELECTOR_HINT);
}

export function itemChoiceEdits({ manifest }: ManifestDraft, name: string, choices: ItemChoices): ManifestEdit[] {
  const { only = [], as = {}, tools = [] } = choices;
  checkSelectors(only);
  for (const [id, other] of Object.entries(as)) {
    if (parseItemId(id) && isItemName(other)) continue;
    throw usage(`\`--as ${id}=${other}\` does not rename an item`, "write, say, `--as skill:pdf=office-pdf`");
  }
  const known: string[] = CODING_TOOLS.map((tool) => tool.name);
  const unknown = tools.find((tool) => !known.includes(tool));
  if (unknown !== undefined) {
    throw usage(`there is no tool \`${unknown}\``, suggest(unknown, known) ?? `the tools are ${known.join(", ")}`);
  }
  const existing = getOwn(manifest.sources, name);
  const allTools = [...new Set([...(manifest.settings.tools ?? []), ...tools])];
  return [
    ...(only.length > 0 ? sourceEdits(name, { only: widened(existing && (existing.only ?? []), only) }) : []),
    ...Object.entries(as).map(([id, value]) => ({ keys: ["sources", name, "as", id], value })),
    ...(tools.length > 0 ? [{ keys: ["tools"], value: allTools }] : []),
  ];
}

const sourcesChoosing = (manifest: ManifestDraft["manifest"], plugin: string): string[] =>
  Object.entries(manifest.sources).flatMap(([name, { only }]) =>
    plugin.startsWith("plugin:") && only?.includes(plugin) ? name : [],
  );

/** Whether the word is an installed item, or a plugin that a source's `only` names. */
export const namesItems = ({ manifest, locks }: ManifestDraft, word: string): boolean =>
  locks.sides.some(({ items }) => items.has(word)) || sourcesChoosing(manifest, word).length > 0;

/** An item or plugin that `only` names leaves that list, and takes its source along if it was the last. Any other is excluded. */
export function itemRemovalEdits({ manifest, locks }: ManifestDraft, ids: readonly string[]): ManifestEdit[] {
  const lists = new Map<string, readonly string[] | undefined>();
  const edits: ManifestEdit[] = [];
  for (const { items, sources } of locks.sides) {
    for (const [id, item] of [...items].filter(([other, one]) => ids.includes(other) && !isBuiltIn(one))) {
      const entry = originalId(id, item);
      edits.push({ keys: ["allow_run", approvalKey(id, item)], value: undefined });
      const owners = getOwn(manifest.sources, item.source) ? [item.source] : listedAbove(sources, item.source);
      for (const owner of owners) {
        const before = lists.has(owner) ? lists.get(owner) : (getOwn(manifest.sources, owner)?.only ?? []);
        if (!before) continue;
        const rest = before.filter((other) => other !== entry);
        const isLast = rest.length < before.length && rest.every(isExclusion);
        const isNamedAlone =
          !rest.every(isExclusion) && rest.every((other) => isExclusion(other) || parseItemId(other));
        lists.set(owner, isLast ? undefined : isNamedAlone ? rest : [...rest, `!${entry}`]);
        edits.push({ keys: ["sources", owner, "as", entry], value: undefined });
      }
    }
  }
  for (const plugin of ids) {
    for (const owner of sourcesChoosing(manifest, plugin)) {
      const before = lists.has(owner) ? lists.get(owner) : getOwn(manifest.sources, owner)?.only;
      const rest = before?.filter((other) => other !== plugin);
      lists.set(owner, rest?.every(isExclusion) ? undefined : rest);
    }
  }
  const listEdits = [...lists].flatMap(([name, only]) =>
    only ? sourceEdits(name, { only }) : { keys: ["sources", name], value: undefined },
  );
  const builtIn = ids.filter((id) => locks.sides.some(({ items }) => isBuiltIn(items.get(id))));
  if (manifest.setup && builtIn.length > 0) {
    edits.push({ keys: ["setup", "only"], value: [...(manifest.setup.only ?? []), ...builtIn.map((id) => `!${id}`)] });
  }
  return [...edits, ...listEdits];
}
