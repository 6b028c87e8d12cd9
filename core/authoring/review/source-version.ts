/** A source at one moment, as much of it as a review compares. */

import { isUtf8 } from "node:buffer";
import type { ReviewChange } from "../../../schema/generated/output/review.js";
import { LIMITS } from "../../base/limits.js";
import { countTokens, nodePassage } from "../../contracts/context/passage.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { readSourceTree } from "../../formats/manifest/source-tree.js";
import { IGNORE_FILE } from "../../formats/tree/read.js";
import type { Tree, TreeNode } from "../../formats/tree/tree.js";
import { collectLinkedFiles, isMarkdown } from "../../install/render/copies.js";
import { folderAt } from "../../sources/folder-at-commit.js";
import type { Checkout } from "../../sources/git/checkout.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { filesBySourcePath, type OfferedItem, readOfferedItems } from "../offered-items.js";
import { unlessRefused } from "../verify/finding.js";
import { type CheckedManifest, checkSourceManifest, isPlainRepo, offeredMappings } from "../verify/manifest.js";

interface VersionFile {
  readonly kind: ReviewChange["kind"];
  /** Absent if it is too large, or a symlink out of the source. */
  readonly bytes: Buffer | undefined;
}

export interface SourceVersion extends Tree {
  readonly snapshot: Snapshot;
  readonly manifest: CheckedManifest["manifest"];
  readonly manifestFile: string;
  /** All that can reach an agent, or decides what does. */
  readonly files: ReadonlyMap<string, VersionFile>;
  readonly items: readonly OfferedItem[];
  /** The nodes whose owners are not known for sure. */
  readonly unreadable: ReadonlySet<string>;
}

export async function readSourceVersion(snapshot: Snapshot, name: string): Promise<SourceVersion> {
  const unreadable = new Set<string>();
  const checked = await checkSourceManifest(snapshot);
  const { manifest, file: manifestFile } = checked;
  const tree = await readSourceTree(snapshot, (path) => unreadable.add(path), manifest);
  const items =
    manifest.items || isPlainRepo(snapshot, tree)
      ? (await readOfferedItems({ source: name, snapshot }, checked)).offered
      : [];
  const nodes = tree?.nodes ?? new Map<string, TreeNode>();
  for (const [path, { notes }] of tree?.texts ?? []) {
    const isCutShort = notes.some(({ code }) => code === "unclosed-frontmatter" || code === "unreadable-line");
    if (isCutShort || nodes.get(path)?.ownersUnreadable) unreadable.add(path);
  }

  const has = (path: string): boolean => snapshot.has(path);
  const settings = [...MANIFEST_NAMES, IGNORE_FILE].filter(has);
  const mapped = offeredMappings(manifest).flatMap(({ files }) => files.filter(has));
  await snapshot.load(settings);
  const reached = await collectLinkedFiles(snapshot, [...nodes.keys(), ...mapped]);
  const kinds = new Map<string, VersionFile["kind"]>([
    ...[...reached.keys()].map((path) => [path, "linked"] as const),
    ...mapped.map((path) => [path, "mapped"] as const),
    ...[...nodes.keys()].map((path) => [path, "node"] as const),
    ...settings.map((path) => [path, "manifest"] as const),
  ]);
  const bytesOf = (path: string): Buffer | undefined =>
    reached.get(path)?.bytes ?? unlessRefused(() => snapshot.read(path, LIMITS.manifestBytes));
  const ofItems = items.flatMap(({ item }) => [[item.path, bytesOf(item.path)] as const, ...filesBySourcePath(item)]);
  const files = new Map<string, VersionFile>([
    ...ofItems.map(([path, bytes]) => [path, { kind: "item", bytes }] as const),
    ...[...kinds].map(([path, kind]) => [path, { kind, bytes: bytesOf(path) }] as const),
  ]);
  return { snapshot, manifest, manifestFile, nodes, files, items, unreadable };
}

/** Whether the owners of this node, or of one that it inherits from, are not known for sure. */
export function hasUnreadableOwners(version: SourceVersion, node: TreeNode | undefined): boolean {
  if (!node) return false;
  const inherits = node.kind === "leaf" || node.ownOwners.length === 0;
  return (
    version.unreadable.has(node.path) ||
    (inherits && hasUnreadableOwners(version, version.nodes.get(node.parent ?? "")))
  );
}

/** What it costs an agent to read the file. */
export function tokensOf({ files, nodes, snapshot }: SourceVersion, path: string): number {
  const { kind, bytes } = files.get(path) ?? {};
  if (!bytes || kind === "manifest" || (kind === "item" && !isMarkdown(path)) || !isUtf8(bytes)) return 0;
  const [node, text] = [nodes.get(path), new TextDecoder().decode(bytes)];
  return countTokens(
    node ? nodePassage(node, text, { has: (file) => snapshot.has(file), projectPathOf: String }) : text,
  );
}

export async function readVersionAt(checkout: Checkout, commit: string, name: string): Promise<SourceVersion> {
  return readSourceVersion(await folderAt(checkout, commit, checkout.prefix), name);
}
