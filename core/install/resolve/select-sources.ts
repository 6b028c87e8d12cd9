import { ContextsError } from "../../base/error.js";
import { normalizePath } from "../../base/paths.js";
import { append, getOwn } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { parseItemId } from "../../formats/items/item-id.js";
import { listedAbove } from "../../formats/lock/dependencies.js";
import type { Layer } from "../../formats/lock/lock.js";
import type { Manifest } from "../../formats/manifest/manifest.js";
import { canonicalUrl } from "../../sources/identity.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { fromRoot } from "../disk/project.js";
import { inheritedSources, type ManifestDraft } from "./manifest-draft.js";

/** By source: the targets of it that were named, or `all` if the source itself was. */
export type SourceSelection = ReadonlyMap<string, readonly string[] | "all">;

function unknownWord({ locks }: ManifestDraft, names: readonly string[], word: string): ContextsError {
  const known = [...names, ...locks.sides.flatMap(({ targets, items }) => [...targets.keys(), ...items.keys()])];
  const what = parseItemId(word) ? "no item" : "neither a source nor a target";
  const listing = names.length > 0 ? `the sources are ${quoteAll(names)}` : "it has no sources";
  const message = `\`${withoutCredentials(word)}\` is ${what} of this project`;
  return new ContextsError("usage", message, {
    hint: suggest(word, known) ?? `${listing}; \`contexts list\` shows the targets and items`,
  });
}

/** The sources that a word names by their URL or, from where the user stands, their folder. */
function sourcesAt({ project }: ManifestDraft, sources: Manifest["sources"], word: string): string[] {
  const places = [canonicalUrl(word), fromRoot(project, word)];
  return Object.entries(sources).flatMap(([name, { url }]) => (places.includes(canonicalUrl(url)) ? name : []));
}

/** Reads arguments that each name a source (by name or URL), one of its items, or a target. None means every source. */
export function selectSources(draft: ManifestDraft, typed: readonly string[]): SourceSelection {
  const { project, manifest, locks } = draft;
  const sources = { ...manifest.sources, ...Object.fromEntries(inheritedSources(draft)) };
  const whole = typed.length === 0 ? Object.keys(sources) : [];
  const partial = new Map<string, string[]>();
  const layersAt = (folder: string): Layer[] => locks.sides.flatMap(({ targets }) => targets.get(folder)?.layers ?? []);
  for (const word of typed) {
    const target = [fromRoot(project, word), normalizePath(word)].find((folder) => layersAt(folder).length > 0);
    const [ofItem] = locks.sides.flatMap(({ items }) => items.get(word)?.source ?? []);
    if (getOwn(sources, word)) whole.push(word);
    else if (ofItem !== undefined && getOwn(sources, ofItem)) whole.push(ofItem);
    else if (target) {
      const feeding = new Set(layersAt(target).map(({ source }) => source));
      for (const name of feeding) if (getOwn(sources, name)) append(partial, name, target);
    } else {
      const named = sourcesAt(draft, sources, word);
      if (named.length === 0) throw unknownWord(draft, Object.keys(sources), word);
      whole.push(...named);
    }
  }
  return new Map<string, readonly string[] | "all">([...partial, ...whole.map((name) => [name, "all"] as const)]);
}

/**
 * The same, for a command that edits the manifest. A target stands for the listed sources that bring its text, and an
 * inherited source is refused, since it has no entry to edit.
 */
export function selectListed(draft: ManifestDraft, typed: readonly string[]): SourceSelection {
  const inherited = inheritedSources(draft);
  const listed = new Map<string, readonly string[] | "all">();
  for (const [name, targets] of selectSources(draft, typed)) {
    const request = inherited.get(name);
    const above = new Set(
      request
        ? draft.locks.sides.flatMap(({ sources }) => (sources.has(name) ? listedAbove(sources, name) : []))
        : [name],
    );
    if (request && targets === "all") {
      if (typed.length === 0) continue;
      const add = `contexts add ${shellWord(request.url)}${request.path ? ` --path ${shellWord(request.path)}` : ""}`;
      const message = `\`${name}\` is not in the manifest: it is inherited through ${quoteAll(above)}`;
      throw new ContextsError("usage", message, {
        hint: `name ${quoteAll(above)} instead, or take control of it with \`${add}\` and edit its entry`,
      });
    }
    for (const owner of [...above].filter((other) => getOwn(draft.manifest.sources, other))) {
      const before = listed.get(owner) ?? [];
      listed.set(owner, before === "all" || targets === "all" ? "all" : [...new Set([...before, ...targets])]);
    }
  }
  return listed;
}
