/** The copies that rendered text leads to: committed ones for what it names directly, and the cache for all beyond. */
import { isUtf8 } from "node:buffer";
import { ContextsError } from "../../base/error.js";
import { memoizeOn } from "../../base/memoize.js";
import { parentOf } from "../../base/paths.js";
import { withoutBom } from "../../base/text.js";
import type { Rendering } from "../../formats/lock/lock.js";
import { parseNodeText } from "../../formats/tree/frontmatter.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { forRendering, type Locate, rewriteLinks, type ScannedText, scanText } from "./references.js";

interface Original {
  readonly bytes: Buffer;
  readonly scanned: ScannedText | undefined;
}

export type Originals = ReadonlyMap<string, Original>;

export const isMarkdown = (path: string): boolean => /\.(?:md|mdc|markdown)$/i.test(path);

/** A file that is too large, or a symlink out of the source, is not copied, and links to it are left as they are. */
function readOriginal(snapshot: Snapshot, path: string): Original | undefined {
  try {
    const bytes = snapshot.read(path);
    if (!isMarkdown(path) || !isUtf8(bytes)) return { bytes, scanned: undefined };
    const text = bytes.toString();
    // Frontmatter is data: `owners: [@a, @b]` imports nothing.
    const body = parseNodeText(withoutBom(text)).body;
    return { bytes, scanned: scanText(snapshot, path, text, text.length - body.length) };
  } catch (error) {
    if (error instanceof ContextsError && ["too-large", "unsafe-path"].includes(error.code)) return undefined;
    throw error;
  }
}

const originalOf = memoizeOn(readOriginal);

export function filesNamedBy(texts: Iterable<ScannedText | undefined>, kind?: "import"): string[] {
  return [...texts].flatMap(
    (text) =>
      text?.references.flatMap((reference) => (!kind || reference.kind === kind ? (reference.file ?? []) : [])) ?? [],
  );
}

/** These files and all that they lead to, fetched a wave at a time. */
export async function collectLinkedFiles(
  snapshot: Snapshot,
  start: readonly string[],
  follow?: "import",
  rendering: Rendering = 3,
): Promise<Originals> {
  const originals = new Map<string, Original>();
  const seen = new Set(start);
  for (let wave = [...seen]; wave.length > 0; ) {
    await snapshot.load(wave);
    for (const path of wave) {
      const original = originalOf(snapshot, path);
      if (!original) continue;
      originals.set(path, { ...original, scanned: original.scanned && forRendering(original.scanned, rendering) });
    }
    const named = filesNamedBy(
      wave.map((path) => originals.get(path)?.scanned),
      follow,
    );
    wave = [...new Set(named)].filter((path) => !seen.has(path));
    for (const path of wave) seen.add(path);
  }
  return originals;
}

/** By source path, each original as it must read at `projectPathOf(path)`. */
export function copiesOf(
  originals: Originals,
  projectPathOf: (path: string) => string,
  locate: Locate,
): Map<string, Buffer> {
  const copies = new Map<string, Buffer>();
  for (const [path, { bytes, scanned }] of originals) {
    const text = scanned?.references.length ? rewriteLinks(scanned, parentOf(projectPathOf(path)), locate) : undefined;
    copies.set(path, text === undefined || text === scanned?.text ? bytes : Buffer.from(text));
  }
  return copies;
}
