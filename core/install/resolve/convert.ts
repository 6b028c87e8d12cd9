/** Taking over from agent-contexts: its lock becomes a manifest, and what it left in the project goes. */
import { isWithin, joinPath } from "../../base/paths.js";
import { type Adoption, hasManifest, type Lock } from "../../formats/lock/lock.js";
import { linkNamesEdit, requestEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import type { Manifest } from "../../formats/manifest/manifest.js";
import { type Change, write } from "../disk/changes.js";
import { type Disk, holdsText } from "../disk/inspect.js";
import { CACHE } from "../disk/layout.js";
import type { LockfileState } from "../disk/read-lockfile.js";
import type { SourceLoader } from "./source-loader.js";

const IGNORE_LINES = /^(?:# contexts cache\r?\n)?\.contexts\/?[ \t]*(?:\r?\n|$)/gm;

/** That tool keeps what it replaced as `NAME.bak`, and its lock does not say so. */
export function withBackups(disk: Disk, lock: Lock): Lock {
  if (hasManifest(lock)) return lock;
  const targets = [...lock.targets].map(([folder, target]) => {
    const backups = target.linkAs.map(
      (name): Adoption => ({ names: [name], kind: "backup", value: `${joinPath(folder, name)}.bak` }),
    );
    return [folder, { ...target, adopted: backups.filter(({ value }) => disk.at(value).kind === "file") }] as const;
  });
  return { ...lock, targets: new Map(targets) };
}

/**
 * That tool pins each folder by itself but keeps one cache a source, which so holds the commit that it fetched last.
 * These are the files there that another pin of their source accounts for: nobody has edited them.
 */
export async function overtakenFiles(disk: Disk, { sides }: LockfileState, loader: SourceLoader): Promise<Set<string>> {
  const files = new Set<string>();
  for (const { sources, targets } of sides.filter((lock) => !hasManifest(lock))) {
    for (const { outputs, layers, sha256: locked } of targets.values()) {
      const [layer] = layers;
      const file = outputs?.find(({ path }) => isWithin(CACHE, path))?.path;
      if (!file || !layer || disk.at(file).kind !== "file" || holdsText(disk.at(file), { sha256: locked })) {
        continue;
      }
      const { url, path } = sources.get(layer.source)?.request ?? {};
      for (const [name, { request, commit }] of sources) {
        if (name === layer.source || request.url !== url || request.path !== path) continue;
        const { snapshot } = await loader.loadedSource(name, request, { commit });
        await snapshot.load([layer.path]);
        if (snapshot.has(layer.path) && snapshot.read(layer.path).equals(disk.read(file))) files.add(file);
      }
    }
  }
  return files;
}

export function conversionEdits({ sides }: LockfileState, manifest: Manifest): ManifestEdit[] {
  const imported = sides.filter((lock) => !hasManifest(lock));
  if (!imported[0] || Object.keys(manifest.sources).length > 0) return [];
  const { linkAs, mode } = imported[0].settings;
  const sources = imported.flatMap((lock) => [...lock.sources]);
  return [
    ...sources.flatMap(([name, { request }]) => requestEdits(name, request)),
    linkNamesEdit(linkAs),
    { keys: ["mode"], value: mode === "copy" ? mode : undefined },
  ];
}

/** That tool's cache, and its line in `.gitignore`, which would hide our rendered files. */
export function conversionChanges(disk: Disk, { sides }: LockfileState): Change[] {
  if (!sides.some((lock) => !hasManifest(lock))) return [];
  const caches = [...new Set(sides.flatMap(({ imported }) => imported?.caches ?? []))].filter(
    (path) => disk.folder(path) === "present",
  );
  const changes = caches.map((path): Change => ({ phase: "delete", action: "delete", path }));

  const path = ".gitignore";
  const before = disk.at(path).kind === "file" ? disk.read(path).toString("latin1") : "";
  const after = before.replaceAll(IGNORE_LINES, "");
  if (after === before) return changes;
  // Before the lock, because only a lock of that tool calls for this change.
  const content = Buffer.from(after, "latin1");
  return [
    ...changes,
    after === "" ? { phase: "entry", action: "delete", path } : write(disk, "entry", path, { kind: "file", content }),
  ];
}
