/** What a layout consists of: the files that define items, before any of them is read. */
import type { ContextsError } from "../../base/error.js";
import { joinPath, normalizePath } from "../../base/paths.js";
import type { Fields } from "./frontmatter.js";
import { fromFolder, type ItemSource } from "./item-files.js";
import { ITEM_KINDS, type ItemKind } from "./item-id.js";
import type { Omission } from "./omissions.js";
import { definingFiles } from "./places.js";

/** A file that defines an item or, for servers, several. */
export interface Definition {
  readonly kind: ItemKind;
  readonly path: string;
  /** The root of the plugin or package that it belongs to. */
  readonly root: string;
  readonly plugin?: string;
  /** The part of a manifest that holds it, where it has no file of its own. */
  readonly inline?: Fields;
  /** Its place alone does not show that it is an item. */
  readonly isGuess?: boolean;
  /** It is the context file of a Gemini extension. */
  readonly isContextFile?: boolean;
  /** What is wrong with the manifest of its plugin. */
  readonly fault?: ContextsError;
  /** Of two definitions of one name, the one with the higher rank replaces the other. */
  readonly rank?: number;
}

export interface Layout {
  readonly definitions: readonly Definition[];
  readonly omissions: readonly Omission[];
}

export type Places = Readonly<Partial<Record<ItemKind, readonly string[]>>>;

export const merge = (layouts: readonly Layout[]): Layout => ({
  definitions: layouts.flatMap(({ definitions }) => definitions),
  omissions: layouts.flatMap(({ omissions }) => omissions),
});

/** A file may be there in two formats, of which the tools that know both prefer one. */
function withoutDoubles(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => {
    const preferred = path.replace(/\.toml$/, ".md").replace(/\.json$/, ".jsonc");
    return preferred === path || !all.has(preferred);
  });
}

export function definitionsAt({ snapshot }: ItemSource, root: string, places: Places, base = root): Definition[] {
  return ITEM_KINDS.flatMap((kind) => {
    const paths = (places[kind] ?? []).flatMap((place) =>
      definingFiles(snapshot, kind, joinPath(base, normalizePath(place))),
    );
    const offered = withoutDoubles(paths).filter((path) => !/(?:^|\/)_templates?\//.test(fromFolder(base, path)));
    return offered.map((path) => ({ kind, path, root }));
  });
}
