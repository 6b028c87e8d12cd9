/** Reads the lock of agent-contexts as one of ours, with each target still linked into that tool's cache. */
import path from "node:path";
import type { AgentContextsEntry, AgentContextsLockFile } from "../../../schema/generated/agent-contexts-lock.js";
import { sha256 } from "../../base/hash.js";
import { normalizePath } from "../../base/paths.js";
import { append, sameData, sortedEntries, sortedRecord } from "../../base/records.js";
import { defaultName, fromProject } from "../../sources/specifier.js";
import { DEFAULT_TAG, EVERY_TARGET } from "../manifest/manifest.js";
import { freeSourceName } from "../manifest/names.js";
import { type Lock, type LockedSource, linkedOrCopied, type Target } from "./lock.js";

type Entries = readonly (readonly [folder: string, entry: AgentContextsEntry])[];

/** The name of a source's folder in that tool's cache. */
function slugOf({ source, sourceType, subpath }: AgentContextsEntry): string {
  if (sourceType !== "github") return `${sourceType}-${sha256(source).slice(0, 12)}`;
  const parts = [...source.split("/"), ...(subpath ? [subpath] : [])];
  const slugs = parts.map((part) => (part.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-"));
  return ["github", ...slugs].join("-");
}

function urlOf({ source, sourceType }: AgentContextsEntry, projectRoot: string): string {
  return sourceType === "local" ? fromProject(projectRoot, path.resolve(projectRoot, source)) : source;
}

/** A per-target setting in its shortest form, given the value that needs no saying. */
function byTarget<T>(
  entries: Entries,
  usual: T,
  pick: (entry: AgentContextsEntry) => T,
): Record<string, T> | undefined {
  const unusual = entries
    .map(([folder, entry]) => [folder, pick(entry)] as const)
    .filter(([, value]) => !sameData(value, usual));
  const [first] = unusual;
  const uniform = first && unusual.length === entries.length && unusual.every(([, value]) => sameData(value, first[1]));
  return uniform ? { [EVERY_TARGET]: first[1] } : sortedRecord(unusual);
}

const namesOf = (entry: AgentContextsEntry): string[] => [...new Set(entry.linkedAs)].sort();
const tagOf = (entry: AgentContextsEntry): string => entry.tag ?? DEFAULT_TAG;

export function importAgentContexts(file: AgentContextsLockFile, projectRoot: string): Lock {
  const all: Entries = sortedEntries(
    Object.entries(file.contexts).map(([folder, entry]) => [normalizePath(folder), entry]),
  );
  const linkAs = all[0] ? namesOf(all[0][1]) : ["AGENTS.md"];
  // That tool pins each folder by itself. We have one commit a source, so folders at another commit are another source.
  const groups = new Map<string, Entries[number][]>();
  for (const pair of all) append(groups, JSON.stringify([pair[1].source, pair[1].subpath, pair[1].resolvedRef]), pair);

  const sources = new Map<string, LockedSource>();
  const targets = new Map<string, Target>();
  for (const entries of groups.values()) {
    const first = entries[0]?.[1] as AgentContextsEntry;
    const url = urlOf(first, projectRoot);
    const name = freeSourceName(defaultName(url, first.subpath), [...sources.keys()]);
    const request = {
      url,
      path: first.subpath && normalizePath(first.subpath),
      targets: entries.map(([folder]) => folder),
      linkAs: byTarget(entries, linkAs, namesOf),
      tag: byTarget(entries, DEFAULT_TAG, tagOf),
    };
    sources.set(name, { request, commit: first.resolvedRef ?? undefined });
    for (const [folder, entry] of entries) {
      const layer = { source: name, path: normalizePath(entry.contextPath), sha256: entry.computedHash };
      const cached = `.contexts/cache/${slugOf(entry)}/${layer.path}`;
      targets.set(folder, {
        layers: [layer],
        linkAs: namesOf(entry),
        tag: tagOf(entry),
        sha256: layer.sha256,
        outputs: linkedOrCopied(folder, namesOf(entry), entry.linkMode, cached),
      });
    }
  }
  const mode = all.some(([, entry]) => entry.linkMode === "copy") ? "copy" : "symlink";
  const modes = Object.fromEntries(all.map(([folder, { linkMode }]) => [folder, linkMode]));
  const caches = all.map(([, entry]) => `.contexts/cache/${slugOf(entry)}`);
  return {
    imported: { format: "agent-contexts", hasManifest: false, settingFiles: {}, caches },
    settings: { commit: "files", linkAs, mode, modes },
    sources,
    targets: new Map(sortedEntries(targets)),
    items: new Map(),
  };
}
