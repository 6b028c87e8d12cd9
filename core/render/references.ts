/** Finding the files of a source that a text refers to, and aiming those references somewhere else. */

import { posix } from "node:path";
import { joinPath, leadsOut, relativePath } from "../base/paths.js";
import type { Rendering } from "../lock/lock.js";
import { resolveDestination, spellReference } from "../markdown/destination.js";
import { findReferences, type Reference } from "../markdown/references.js";
import type { Snapshot } from "../source/snapshot.js";
import { NODE_FILE } from "../tree/tree.js";

export interface Aim extends Reference {
  /** The file of the source that it leads to, if any. */
  readonly file: string | undefined;
  readonly suffix: string;
}

export interface ScannedText {
  readonly text: string;
  readonly aims: readonly Aim[];
}

/** Where our copy of a source's file lies in the project; `undefined` if we have none. */
export type Locate = (file: string) => string | undefined;

/** A scan finds every reference, so what is remembered of it holds for both renderings. This narrows it to one. */
export function forRendering(scanned: ScannedText, rendering: Rendering): ScannedText {
  return rendering === 2 ? { ...scanned, aims: scanned.aims.filter(({ inHtml }) => !inHtml) } : scanned;
}

function isAbsoluteImport({ kind, destination }: Reference): boolean {
  return kind === "import" && /^(?:[~/\\]|[a-z]:[\\/])/i.test(destination);
}

/** Nothing before the offset `from` counts. */
export function scanText(files: Pick<Snapshot, "has">, path: string, text: string, from = 0): ScannedText {
  const aims = findReferences(text.slice(from)).map((reference): Aim => {
    const resolved = isAbsoluteImport(reference) ? undefined : resolveDestination(path, reference.destination);
    // A link to a folder means its node. `@payments` is a mention, whatever folders there are.
    const names = resolved
      ? [resolved.path, ...(reference.kind === "link" ? [joinPath(resolved.path, NODE_FILE)] : [])]
      : [];
    const file = names.find((name) => files.has(name));
    return {
      ...reference,
      start: from + reference.start,
      end: from + reference.end,
      file,
      suffix: resolved?.suffix ?? "",
    };
  });
  return { text, aims };
}

function leavesProject(aim: Aim, folder: string): boolean {
  if (aim.kind !== "import") return false;
  return isAbsoluteImport(aim) || leadsOut(posix.join(folder, aim.destination.replaceAll("\\", "/")));
}

/** One reference of `text`, as it must read from `folder`. */
export function rewrite(text: string, aim: Aim, folder: string, locate: Locate): string {
  const written = text.slice(aim.start, aim.end);
  const copy = aim.file && locate(aim.file);
  if (!copy) {
    if (!leavesProject(aim, folder)) return written;
    // Two runs of backticks that touch would be one longer run, which nothing closes.
    const [before, after] = [text[aim.start - 1], text[aim.end]].map((next) => (next === "`" ? " " : ""));
    return `${before}\`${written}\`${after}`;
  }
  const isRelative = !aim.destination.startsWith("/");
  if (isRelative && resolveDestination(joinPath(folder, NODE_FILE), aim.destination)?.path === copy) return written;
  const path = relativePath(folder, copy);
  const lead = aim.kind === "import" && !path.startsWith("../") ? "./" : "";
  return spellReference(aim, { path: lead + path, suffix: aim.suffix });
}

export function respell<Span extends Pick<Aim, "start" | "end">>(
  text: string,
  spans: readonly Span[],
  spell: (span: Span) => string,
): string {
  let result = "";
  let done = 0;
  for (const span of spans) {
    result += text.slice(done, span.start) + spell(span);
    done = span.end;
  }
  return result + text.slice(done);
}

/** The text as it must read from `folder` of the project. */
export function reaim({ text, aims }: ScannedText, folder: string, locate: Locate): string {
  return respell(text, aims, (aim) => rewrite(text, aim, folder, locate));
}
