/** What follows from the lock's entry for an item. */
import type { Layer, LockedItem, SourceRequest } from "../../../schema/generated/lock.js";
import { shellWord } from "../../base/shell.js";
import { type ItemName, itemId, parseItemId } from "../items/item-id.js";

export type { LockedItem };

export type LockedItems = ReadonlyMap<string, LockedItem>;

/** The `source` of the items that `contexts setup` installs. No source of a manifest can have this name. */
export const BUILT_IN_SOURCE = "@setup";

export const isBuiltIn = (item: Pick<LockedItem, "source"> | undefined): boolean => item?.source === BUILT_IN_SOURCE;

interface WithTargets {
  readonly items: LockedItems;
  readonly targets: ReadonlyMap<string, { readonly layers: readonly Layer[] }>;
}

/** The lock has checked its ids. */
export const nameOfItem = (id: string): ItemName => parseItemId(id) as ItemName;

/** The item's id in its source, whatever name it is installed under. */
export function originalId(id: string, { original }: LockedItem): string {
  return original === undefined ? id : itemId({ ...nameOfItem(id), name: original });
}

/** The layer that a rule adds to the root's instructions, if it adds one. */
export function layerOfItem({ items, targets }: WithTargets, id: string): Layer | undefined {
  const { source, path } = items.get(id) ?? {};
  return targets
    .get(".")
    ?.layers.find((layer) => layer.via === "rule" && layer.source === source && layer.path === path);
}

/** Its key under `allow_run`. */
export const approvalKey = (id: string, item: LockedItem): string => `${item.source}:${originalId(id, item)}`;

/** Its folder, links and files, and the settings files that hold a member of it. */
export function pathsOfItem({ folder, inProject, links = [], outputs = [] }: LockedItem): string[] {
  return [...new Set([...(folder && !inProject ? [folder] : []), ...links, ...outputs.map(({ path }) => path)])];
}

/** The same without the settings files, which are the project's. */
export const wholePathsOfItem = (item: LockedItem): string[] =>
  pathsOfItem({ ...item, outputs: item.outputs?.filter(({ keys, mark }) => !keys && !mark) });

interface WithRequests {
  readonly sources: ReadonlyMap<string, { readonly request: SourceRequest; readonly requiredBy?: readonly string[] }>;
  readonly settings: {
    readonly commit?: string;
    readonly mode?: string;
    readonly scope?: string;
    readonly tools?: readonly string[];
  };
}

const flag = (name: string, values: readonly string[] | string = []): string[] =>
  values.length > 0 ? [name, ...[values].flat().map(shellWord)] : [];

/** The `add` that installs an item under another name. It repeats the choices of the failed run, which saved none. */
export function renameCommand({ sources, settings }: WithRequests, id: string, item: LockedItem): string {
  const { request, requiredBy } = sources.get(item.source) ?? {};
  const { url = item.source, path, only } = request ?? {};
  // An inherited source keeps the pin and the tag of those that require it, but not their selection.
  const { ref, version = ref, tag = {}, targets, as } = (!requiredBy && request) || ({} as Partial<SourceRequest>);
  const names = { ...as, [originalId(id, item)]: `${item.source}-${nameOfItem(id).name}` };
  const isUserLevel = settings.scope === "user";
  return [
    "contexts add",
    shellWord(version ? `${url}#${version}` : url),
    ...flag("--path", path),
    // `--tag` would replace a choice of tags by folder.
    ...flag("--tag", Object.keys(tag).join() === "*" ? tag["*"] : undefined),
    ...flag("--target", targets),
    ...flag("--only", only),
    ...flag(
      "--as",
      Object.entries(names).map((pair) => pair.join("=")),
    ),
    ...flag("--tool", settings.tools),
    ...(settings.mode === "copy" && !isUserLevel ? ["--copy"] : []),
    ...(settings.commit === "none" && !isUserLevel ? ["--private"] : []),
  ].join(" ");
}
