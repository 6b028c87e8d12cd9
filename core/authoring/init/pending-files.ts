/** Lets a tree be resolved before it is on disk, so that one plan both writes and installs it. */
import { compareText } from "../../base/paths.js";
import type { Snapshot } from "../../sources/snapshot.js";

/** `folder` is what the source has already, if it exists. */
export function withPendingFiles(folder: Snapshot | undefined, files: ReadonlyMap<string, string>): Snapshot {
  return {
    paths: [...new Set([...(folder?.paths ?? []), ...files.keys()])].sort(compareText),
    has: (path) => files.has(path) || (folder?.has(path) ?? false),
    isLink: (path) => folder?.isLink(path) ?? false,
    leadsTo: (path) => (files.has(path) ? path : folder?.leadsTo?.(path)),
    load: async (paths) => folder?.load(paths),
    read: (path, limit) => (folder && !files.has(path) ? folder.read(path, limit) : Buffer.from(files.get(path) ?? "")),
  };
}
