/** What a manifest needs before its items can be installed: the tools, and a person's approval of what runs. */

import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import type { Item } from "../../formats/items/item.js";
import { itemId } from "../../formats/items/item-id.js";
import { approvalKey } from "../../formats/lock/items.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import { toolsInUse } from "../../tools/registry.js";
import { diffTexts } from "../render/diff.js";
import { lockItem, type TranslatedItem } from "../resolve/items/lock-item.js";
import { selectItems } from "../resolve/items/select.js";
import { type ManifestDraft, withEdits } from "../resolve/manifest-draft.js";
import { openSources } from "../resolve/open-sources.js";
import type { Sources } from "../resolve/target-specs.js";
import { isApproved } from "../trust/approvals.js";
import type { ChangeOptions, HeldItem } from "./plan.js";

const keyOf = ({ id, locked }: TranslatedItem): string => approvalKey(id, locked);

/** `mcp:tracker` may also be written with its source before it, or as `tracker`. */
function wordsFor(entry: TranslatedItem): string[] {
  return [keyOf(entry), entry.id, itemId(entry.item), entry.item.name];
}

function namedItems(running: readonly TranslatedItem[], words: readonly string[]): TranslatedItem[] {
  return words.map((word) => {
    const [named, other] = running.filter((entry) => wordsFor(entry).includes(word));
    if (named && !other) return named;
    const keys = running.filter((entry) => !named || wordsFor(entry).includes(word)).map(keyOf);
    const message = named ? "names more than one item" : "is no selected item that runs something";
    throw new ContextsError("usage", `\`--allow-run ${word}\` ${message}`, {
      hint:
        suggest(word, running.flatMap(wordsFor)) ??
        (keys.length > 0 ? `name one of ${quoteAll(keys)}` : "drop the flag"),
    });
  });
}

/** The item as the lock has it, if its source can still be read at that commit. */
async function lockedVersion(
  draft: ManifestDraft,
  { locked: { source }, item }: TranslatedItem,
): Promise<Item | undefined> {
  const pinned = draft.locks.sides[0]?.sources.get(source);
  if (!pinned?.commit) return undefined;
  try {
    const { items } = await selectItems(await draft.loader.open(source, pinned.request, pinned), []);
    return items.find((other) => itemId(other) === itemId(item));
  } catch (error) {
    if (error instanceof ContextsError) return undefined;
    throw error;
  }
}

function diffItems(before: Item, after: Item): string {
  const [old, now] = [before, after].map(
    ({ path, definition, folder, files }) =>
      new Map([
        [path, Buffer.from(definition)],
        ...files.map((file) => [folder === "." ? file.path : `${folder}/${file.path}`, file.bytes] as const),
      ]),
  ) as [Map<string, Buffer>, Map<string, Buffer>];
  const patches = [...new Set([...now.keys(), ...old.keys()])].flatMap((path) => {
    const [from, to] = [old.get(path) ?? Buffer.alloc(0), now.get(path) ?? Buffer.alloc(0)];
    if (from.equals(to)) return [];
    return from.includes(0) || to.includes(0) ? `Binary file ${path} differs\n` : diffTexts(path, from, to).patch;
  });
  return patches.join("").trimEnd();
}

/** Whether it was approved or installed as something else. Holding it would take it away from the project unasked. */
function hasChanged({ manifest, locks }: ManifestDraft, entry: TranslatedItem): boolean {
  const before = locks.sides[0]?.items.get(entry.id);
  const wasInstalled = before?.source === entry.locked.source && !before.held;
  return (
    getOwn(manifest.allowRun, keyOf(entry)) !== undefined || (wasInstalled && before.sha256 !== entry.locked.sha256)
  );
}

async function describe(draft: ManifestDraft, entry: TranslatedItem): Promise<HeldItem> {
  const { id, item, locked } = entry;
  const isChanged = hasChanged(draft, entry);
  const before = isChanged ? await lockedVersion(draft, entry) : undefined;
  const diff = before && diffItems(before, item);
  return { id, source: locked.source, runs: item.runs, sha256: locked.sha256 as string, isChanged, diff };
}

function changedError(changed: readonly HeldItem[], command: string): ContextsError {
  const parts = changed.map(
    ({ id, source, runs, diff }) =>
      `\`${id}\` of \`${source}\` has changed, and needs a person's approval\n${diff || runs.map((line) => `  ${line}`).join("\n")}`,
  );
  const ids = changed.map(({ id }) => shellWord(id)).join(" ");
  return new ContextsError("unapproved", parts.join("\n"), {
    hint: `nothing was changed; to approve, run the \`${command}\` again with \`--allow-run ${ids}\`,\nor take it out with \`contexts remove ${ids}\``,
  });
}

async function approvalEdits(
  draft: ManifestDraft,
  running: readonly TranslatedItem[],
  { allowRun = [], approve, dryRun }: ChangeOptions,
  command: string,
): Promise<ManifestEdit[]> {
  const approved = namedItems(running, allowRun);
  const changed: HeldItem[] = [];
  for (const entry of running.filter(
    (one) => !isApproved(draft.manifest.allowRun, one.id, one.locked) && !approved.includes(one),
  )) {
    const before = draft.locks.sides[0]?.items.get(entry.id);
    // A person who has said no is not asked again until the item changes.
    if (before?.held && before.sha256 === entry.locked.sha256 && !hasChanged(draft, entry)) continue;
    const held = await describe(draft, entry);
    if (!dryRun && (await approve?.(held))) approved.push(entry);
    else if (held.isChanged && !dryRun) changed.push(held);
  }
  if (changed.length > 0) throw changedError(changed, command);
  return approved.map((entry) => ({ keys: ["allow_run", keyOf(entry)], value: entry.locked.sha256 }));
}

/** Approvals go when their source does, so that adding it again asks again. */
function staleApprovals({ manifest }: ManifestDraft, sources: Sources): ManifestEdit[] {
  const stale = Object.keys(manifest.allowRun ?? {}).filter((key) => !sources.has(key.slice(0, key.indexOf(":"))));
  return stale.map((key) => ({ keys: ["allow_run", key], value: undefined }));
}

export async function prepareItems(
  draft: ManifestDraft,
  options: ChangeOptions,
  command: string,
): Promise<ManifestDraft> {
  const { manifest, project, history } = draft;
  const sources = await openSources(draft);
  const selected = await Promise.all(
    [...sources.values()].map(async (source) =>
      (await selectItems(source, history)).items.map((item) => ({ source, item })),
    ),
  );
  const asHeld = { settings: manifest.settings, contents: new Map(), isApproved: () => false };
  const running = selected
    .flat()
    .flatMap(({ source, item }) => (item.runs.length > 0 ? lockItem(source, item, asHeld) : []));
  const needsTools = selected.flat().length > 0 && !manifest.settings.tools;
  return withEdits(draft, [
    ...(needsTools ? [{ keys: ["tools"], value: toolsInUse(project.root) }] : []),
    ...staleApprovals(draft, sources),
    ...(await approvalEdits(draft, running, options, command)),
  ]);
}
