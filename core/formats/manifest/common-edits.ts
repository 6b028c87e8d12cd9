/** From what we hold of a setting back to how people write it. */
import type { SourceRequest } from "../../../schema/generated/lock.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { sameData } from "../../base/records.js";
import type { ManifestEdit } from "./edit.js";
import { EVERY_TARGET, LOCAL, splitLocalFile } from "./manifest.js";

/** One edit for each key of a source that is named here; `undefined` deletes the key. */
export function sourceEdits(name: string, values: Readonly<Record<string, unknown>>): ManifestEdit[] {
  return Object.entries(values).map(([key, value]) => ({ keys: ["sources", name, key], value }));
}

/** A per-target setting that is the same everywhere is written as that one value. */
export function writtenByTarget<T>(setting: Readonly<Record<string, T>> | undefined): unknown {
  return sameData(Object.keys(setting ?? {}), [EVERY_TARGET]) ? setting?.[EVERY_TARGET] : setting;
}

/** A source's entry, from what a lock has recorded of it. */
export function requestEdits(
  name: string,
  { url, path, tag, targets, linkAs, ...others }: SourceRequest,
): ManifestEdit[] {
  return sourceEdits(name, {
    url,
    path,
    tag: writtenByTarget(tag),
    targets,
    link_as: writtenByTarget(linkAs),
    ...others,
  });
}

export function linkNamesEdit(names: readonly string[]): ManifestEdit {
  return { keys: ["link_as"], value: sameData(names.toSorted(), DEFAULT_LINK_NAMES) ? undefined : names };
}

export function localEdit(target: string, files: readonly string[]): ManifestEdit {
  if (files.length === 0) return { keys: ["local", target], value: undefined };
  const written = files.map((file) => (splitLocalFile(file).source === LOCAL ? `./${file}` : file));
  return { keys: ["local", target, "context_source"], value: written.length === 1 ? written[0] : written };
}
