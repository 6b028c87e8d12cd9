/** What `update` asks for, shared with the commands that only look at it: `diff` and `status --remote`. */
import { ContextsError } from "../../base/error.js";
import { joinPath } from "../../base/paths.js";
import { getOwn, sortedRecord } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import type { SourceRequest } from "../../formats/lock/lock.js";
import { sourceEdits, writtenByTarget } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import { DEFAULT_TAG, EVERY_TARGET } from "../../formats/manifest/manifest.js";
import { parseLocation } from "../../sources/specifier.js";
import { type ManifestDraft, requireManifest, withEdits } from "./manifest-draft.js";
import { openSources } from "./open-sources.js";
import { type SourceSelection, selectListed, selectSources } from "./select-sources.js";
import type { ResolvedSource } from "./source-loader.js";
import { checkTagExists, type Sources, withInheritedSources } from "./target-specs.js";

export interface UnlockOptions {
  /** Sources and targets; none means all. */
  readonly only?: readonly string[];
  readonly tag?: string;
  /** A branch, git tag, commit or version range. `HEAD` is the default branch. */
  readonly ref?: string;
  /** Widen the manifest to the latest version of each source. */
  readonly latest?: boolean;
  readonly movePins: boolean;
}

function tagEdits(sources: Sources, name: string, targets: readonly string[] | "all", asked: string): ManifestEdit[] {
  const { request } = sources.get(name) as ResolvedSource;
  const tag = withInheritedSources(sources, name).some(({ offer }) => getOwn(offer.tags, asked)) ? asked : DEFAULT_TAG;
  const chosen =
    targets === "all"
      ? { [EVERY_TARGET]: tag }
      : { ...request.tag, ...Object.fromEntries(targets.map((target) => [target, tag])) };
  const usual = chosen[EVERY_TARGET] ?? DEFAULT_TAG;
  const needed = Object.entries(chosen).filter(
    ([key, value]) => value !== (key === EVERY_TARGET ? DEFAULT_TAG : usual),
  );
  return sourceEdits(name, { tag: writtenByTarget(sortedRecord(needed)) });
}

async function refEdits(
  { manifest, loader, locks }: ManifestDraft,
  selection: SourceSelection,
  wanted: string,
): Promise<ManifestEdit[]> {
  const [name, other] = selection.keys();
  if (name === undefined || other !== undefined) {
    throw new ContextsError("usage", "`--ref` needs exactly one source", {
      hint: `name one of ${quoteAll(Object.keys(manifest.sources))}`,
    });
  }
  const { url, path = "." } = manifest.sources[name] as SourceRequest;
  const location = parseLocation(url);
  const root = locks.sides[0]?.sources.get(name)?.root ?? ".";
  const folder = joinPath(root, path);
  // A pasted URL holds a ref of its own, which would contradict the new one.
  const unpasted =
    location.kind === "git" && location.treePath
      ? { url: location.url, path: folder === "." ? undefined : folder }
      : {};
  const { ref, version } =
    wanted === "HEAD" && location.kind === "git" ? {} : await loader.opener.classify(url, wanted);
  return sourceEdits(name, { ...unpasted, ref, version });
}

export async function unlockPins(
  start: ManifestDraft,
  { only = [], tag, ref, latest, movePins }: UnlockOptions,
): Promise<ManifestDraft> {
  requireManifest(start);
  const selection = selectSources(start, only);
  let draft: ManifestDraft = { ...start, unlocked: new Set(movePins ? selection.keys() : []) };
  if (ref !== undefined) draft = await withEdits(draft, await refEdits(draft, selectListed(start, only), ref));
  if (latest) draft = await withEdits(draft, await (await import("./latest.js")).latestEdits(draft));
  if (tag === undefined) return draft;
  const listed = [...selectListed(start, only)];
  const sources = await openSources(draft);
  const offering = listed.flatMap(([name]) => withInheritedSources(sources, name));
  checkTagExists(tag, offering);
  const edits = listed.flatMap(([name, targets]) => tagEdits(sources, name, targets, tag));
  return withEdits(draft, edits);
}

/** A check of upstream cannot pass on what the store remembers. */
export function refuseOffline({ offline }: { readonly offline?: boolean }): void {
  if (offline) {
    throw new ContextsError("unreachable", "upstream cannot be checked offline", { hint: "drop `--offline`" });
  }
}
