/** Every item that a source offers under any tag, read so that one fault does not hide the rest. */
import type { VerifyFinding } from "../../schema/generated/output/verify.js";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import { getOrAdd } from "../base/records.js";
import { definitionsNamedBy } from "../formats/items/declared-files.js";
import type { Item } from "../formats/items/item.js";
import type { ItemSource } from "../formats/items/item-files.js";
import { ITEM_KINDS, ITEM_SECTIONS, type ItemPatterns, itemId } from "../formats/items/item-id.js";
import { readItems } from "../formats/items/read-items.js";
import { DEFAULT_TAG } from "../formats/manifest/manifest.js";
import { readYaml } from "../formats/manifest/yaml-file.js";
import type { Snapshot } from "../sources/snapshot.js";
import { error, note, warning } from "./verify/finding.js";
import type { CheckedManifest } from "./verify/manifest.js";

export interface OfferedItem {
  readonly item: Item;
  /** Absent for an item that is on offer without a tag. */
  readonly tag?: string;
}

export interface OfferedItems {
  readonly offered: readonly OfferedItem[];
  readonly findings: readonly VerifyFinding[];
}

/** The reader puts the source's name before each path. No path holds this character, so it shows where the name ends. */
const END_OF_NAME = "\0";
const withoutSource = (text: string): string => text.replaceAll(new RegExp(`[^\`]*${END_OF_NAME}:`, "g"), "");

/** An item's files by their path in the source. The one that defines it is among them only for a skill. */
export function filesBySourcePath({ folder, files }: Item): [path: string, bytes: Buffer][] {
  return files.map(({ path, bytes }) => [joinPath(folder, path), bytes]);
}

/** The reader's own hints speak to those who install, so they are left out. */
function faultFindings(path: string, thrown: unknown): VerifyFinding[] {
  if (!(thrown instanceof ContextsError)) throw thrown;
  if (thrown.problems.length === 0) {
    const code = thrown.code === "too-large" ? thrown.code : "invalid-item";
    return [error(code, { path }, withoutSource(thrown.message), thrown.hint)];
  }
  return thrown.problems.map(({ file, line, message }) =>
    error("invalid-item", { path: withoutSource(file), line }, withoutSource(message)),
  );
}

/** The patterns of one section that name something. The others are reported. */
function soundPatterns(
  snapshot: Snapshot,
  { file }: CheckedManifest,
  [tag, section]: [string, ItemPatterns],
  findings: VerifyFinding[],
): ItemPatterns {
  const kinds = ITEM_KINDS.map((kind) => {
    const sound = (section[kind] ?? []).filter((pattern, index) => {
      if (definitionsNamedBy(snapshot, kind, pattern).length > 0) return true;
      const keys = [...(tag === DEFAULT_TAG ? [] : ["tags", tag]), ITEM_SECTIONS[kind], index];
      const { line } = readYaml(file, snapshot.read(file, Number.POSITIVE_INFINITY).toString()).locate(keys);
      // `add` refuses a path that names nothing, and passes over such a glob.
      const report = /[*?{[]/.test(pattern) ? warning : error;
      const message = `\`${pattern}\` under \`${ITEM_SECTIONS[kind]}\` matches no ${kind === "mcp" ? "file of servers" : kind}`;
      const hint = "check its spelling and letter case, and that git does not ignore it";
      findings.push(report("no-match", { path: file, line }, message, hint));
      return false;
    });
    return [kind, sound];
  });
  return Object.fromEntries(kinds);
}

/** `declared` is absent for a repo that is read as it stands. */
async function readEveryItem(
  { source, snapshot }: ItemSource,
  declared: readonly ItemPatterns[] | undefined,
  findings: VerifyFinding[],
): Promise<readonly Item[]> {
  try {
    const { items, faulty, notes } = await readItems(snapshot, {
      source: source + END_OF_NAME,
      declared,
      listsFaults: true,
    });
    findings.push(...faulty.flatMap((one) => faultFindings(one.path, one.error)));
    for (const message of notes) {
      const path = new RegExp(`${END_OF_NAME}:([^\`]+)`).exec(message)?.[1] ?? ".";
      findings.push(note("left-out", { path }, withoutSource(message)));
    }
    return items;
  } catch (thrown) {
    // The manifest of a plugin or marketplace is at fault. Without it, items are still found in the usual places.
    const found = faultFindings(".", thrown);
    const broken = found[0]?.path ?? ".";
    if (!snapshot.has(broken)) throw thrown;
    findings.push(...found);
    const paths = snapshot.paths.filter((path) => path !== broken);
    const rest: Snapshot = { ...snapshot, paths, has: (path) => path !== broken && snapshot.has(path) };
    return readEveryItem({ source, snapshot: rest }, declared, findings);
  }
}

/** An item with no name of its own, such as a `hooks.json`, takes that of the source. */
export async function readOfferedItems(from: ItemSource, checked: CheckedManifest): Promise<OfferedItems> {
  const { items: byTag } = checked.manifest;
  const findings: VerifyFinding[] = [];
  if (typeof byTag !== "object") {
    return { offered: (await readEveryItem(from, undefined, findings)).map((item) => ({ item })), findings };
  }
  const sections = new Map(
    Object.entries(byTag).map((entry) => [entry[0], soundPatterns(from.snapshot, checked, entry, findings)]),
  );
  const offered = new Map<string, OfferedItem>();
  for (const tag of new Set([DEFAULT_TAG, ...sections.keys()])) {
    for (const item of await readEveryItem(from, [sections.get(tag) ?? {}], findings)) {
      const isAtRoot = offered.get(`${DEFAULT_TAG} ${itemId(item)}`)?.item.path === item.path;
      if (isAtRoot) continue;
      getOrAdd(offered, `${tag} ${itemId(item)}`, () => ({ item, tag: tag === DEFAULT_TAG ? undefined : tag }));
    }
  }
  return { offered: [...offered.values()], findings };
}
