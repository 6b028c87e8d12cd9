import type { Item } from "../../core/formats/items/item.js";
import { itemId } from "../../core/formats/items/item-id.js";
import { type ItemQuery, readItems } from "../../core/formats/items/read-items.js";
import { memorySnapshot } from "./memory-snapshot.js";

/** The files of a source. An object is written as JSON, unless it is a symlink. */
export type SourceFiles = Record<string, string | Uint8Array | object>;

export function snapshotOf(files: SourceFiles) {
  const isAsWritten = (content: SourceFiles[string]) =>
    typeof content === "string" || content instanceof Uint8Array || "link" in content;
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    isAsWritten(content) ? content : JSON.stringify(content, undefined, 2),
  ]);
  return memorySnapshot(Object.fromEntries(entries));
}

/** Reads a source called `acme`, without a process. */
export async function readSource(files: SourceFiles, query: Partial<ItemQuery> = {}) {
  const snapshot = snapshotOf(files);
  const result = await readItems(snapshot, { source: "acme", ...query });
  return { ...result, ids: result.items.map(itemId).sort(), loaded: [...snapshot.loaded].sort() };
}

/** The first item of a kind that a source offers. */
export async function readItem<Kind extends Item["kind"]>(kind: Kind, files: SourceFiles) {
  return (await readSource(files)).items.find((item) => item.kind === kind) as Extract<Item, { kind: Kind }>;
}

export const named = (name: string, more = "", body = "Do it well.\n"): string =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}`;

export const filesOf = ({ files }: Item): string[] => files.map(({ path }) => path);
