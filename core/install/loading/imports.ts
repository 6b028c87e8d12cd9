/** Follows `@path` as a tool does, and notes each file that the tool does not reach that way. */
import path from "node:path";
import { lineAt } from "../../base/error.js";
import { memoizeOn } from "../../base/memoize.js";
import { isInside } from "../../base/paths.js";
import type { TextFile } from "./file-reader.js";
import type { Part } from "./part.js";
import type { Start } from "./start.js";

export interface LoadedFile {
  readonly kind: Part["kind"];
  readonly file: TextFile;
  /** What the tool takes of the file. */
  readonly text: string;
  /** The line of the file at which that starts. */
  readonly line: number;
  readonly importedBy?: TextFile;
}

export interface SkippedImport {
  readonly from: TextFile;
  readonly line: number;
  readonly file: TextFile;
  readonly reason: "unsupported" | "too-deep" | "needs-approval";
}

/** Files that import each other many times over would otherwise multiply without end. */
const MOST_FILES = 1000;

const importsIn = memoizeOn(async ({ text }: TextFile) => {
  if (!/(?<!\w)@/.test(text)) return [];
  const { findReferences } = await import("../../formats/markdown/references.js");
  return findReferences(text).flatMap(({ kind, destination, start }) =>
    kind === "import" ? { destination, line: lineAt(text, start) } : [],
  );
});

/** `chain` is the files that led to the import, the one that holds it last. */
function reasonToSkip(
  { tool, folder, top }: Start,
  chain: readonly TextFile[],
  file: TextFile,
): SkippedImport["reason"] | undefined {
  const { imports } = tool.loading;
  const first = chain[0] as TextFile;
  if (!imports || imports.notIn?.test(first.path.replaceAll(path.sep, "/"))) return "unsupported";
  if (chain.length > imports.hops) return "too-deep";
  const isOutside = isInside(top, first.path) && !isInside(folder, file.real);
  return imports.asksOutsideStart && isOutside ? "needs-approval" : undefined;
}

/**
 * Each file, followed by those that it imports. An import that leaves `bounds` is never read, so that a cloned repo
 * cannot have a file of this machine shown.
 */
export async function followImports(
  start: Start,
  roots: readonly LoadedFile[],
  boundsOf: (root: TextFile) => string,
): Promise<{ files: LoadedFile[]; skipped: SkippedImport[] }> {
  const { startsAtLink, repeats, pathStart } = start.tool.loading.imports ?? {};
  const files: LoadedFile[] = [];
  const skipped: SkippedImport[] = [];
  const seen = new Set<string>();

  async function visit(loaded: LoadedFile, above: readonly TextFile[]): Promise<void> {
    const [from, chain] = [loaded.file, [...above, loaded.file]];
    const isRepeat = repeats === "always" ? above.some(({ real }) => real === from.real) : seen.has(from.real);
    if (isRepeat || (above.length > 0 && files.length > MOST_FILES)) return;
    seen.add(from.real);
    files.push(loaded);
    for (const { destination, line } of await importsIn(from)) {
      const file = start.reader.read(path.resolve(path.dirname(startsAtLink ? from.path : from.real), destination));
      if (!file || !isInside(boundsOf(chain[0] as TextFile), file.real)) continue;
      const reason = pathStart?.test(destination) === false ? "unsupported" : reasonToSkip(start, chain, file);
      if (reason) skipped.push({ from, line, file, reason });
      else await visit({ kind: loaded.kind, file, text: file.text, line: 1, importedBy: from }, chain);
    }
  }

  for (const root of roots) {
    if (repeats === "for-each-file") seen.clear();
    await visit(root, []);
  }
  const reached = new Set(files.map(({ file }) => file.real));
  return { files, skipped: skipped.filter(({ file }) => !reached.has(file.real)) };
}
