/** Tells the project's own text from the installed text beside it. Own text is never proposed. */
import { isText, withoutBom } from "../../base/text.js";
import type { Difference } from "../../install/disk/compare.js";
import { contentIn, textAround } from "../../install/disk/found.js";
import { instructionBlock, mayHoldBlock, ownTextOf } from "../../install/disk/instruction-block.js";
import type { Output, RegionOutput } from "../../install/disk/output.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { textOutputOf } from "../../install/disk/wanted-outputs.js";
import { sharesLines } from "../../install/place/additions.js";
import { normalizedText } from "../../install/place/adopt.js";
import { splitLines } from "../../install/render/parts.js";
import { type LineEdit, unplaceable } from "./line-edits.js";
import type { Renderer } from "./renderer.js";

export const blockAt = (path: string): RegionOutput => ({
  kind: "block",
  path,
  role: "entry",
  sha256: "",
  region: instructionBlock(path),
});

/** The block of a file that stands where the lock has a link or a whole file. A source's text may only quote one. */
function unexpectedBlockIn(path: string, text: string, rendered: Buffer): string | undefined {
  return mayHoldBlock(rendered) ? undefined : contentIn(blockAt(path), text);
}

/** Whether an entry differs from the lock only by text of the project's, which `sync` makes an own file. */
export async function isOwnText(
  { disk, lock }: ProjectState,
  renderer: Renderer,
  { output, found }: Difference,
): Promise<boolean> {
  const { kind, path, role, target } = output;
  if (target === undefined || role !== "entry" || kind === "block" || found.kind !== "file") return false;
  if (!isText(disk.read(path))) return false;
  const [text, { bytes }] = [textAround(disk, path), await renderer.render(output)];
  const block = unexpectedBlockIn(path, text, bytes);
  if (block !== undefined) return normalizedText(block) === normalizedText(bytes.toString());
  // A one-line import has none of a source's text, and a link to an own file led to more than that text.
  if (output.text !== undefined || (kind === "link" && textOutputOf(lock, target).kind === "block")) return true;
  const isLink = kind === "link" || (output.kind === "file" && output.standsFor !== undefined);
  return isLink && !sharesLines(text, bytes.toString());
}

/** An editor that saves through a link can leave a copy of the own file in its place. Only its block is ours. */
export function withoutOwnText({ disk, lock }: ProjectState, output: Output, text: string, rendered: Buffer): string {
  const { kind, path, target } = output;
  const block = kind === "block" || target === undefined ? undefined : unexpectedBlockIn(path, text, rendered);
  if (block === undefined) return text;
  const holder = textOutputOf(lock, target as string);
  const kept = holder.kind === "block" ? ownTextOf(holder.path, textAround(disk, holder.path)) : "";
  if (normalizedText(ownTextOf(path, text)) === normalizedText(kept)) return block;
  throw unplaceable(
    "it has an edited block, and also text of the project's own that installing it again would lose",
    "undo the edit in the block, run `contexts sync`, and make the edit again",
  );
}

/** Moves edits of a file's own text, whose lines are counted without the block, to their lines in the whole file. */
export function aroundBlock<Edit extends LineEdit>(path: string, text: string, edits: readonly Edit[]): Edit[] {
  const [whole, own] = [splitLines(withoutBom(text)), splitLines(withoutBom(ownTextOf(path, text)))];
  const start = whole.findIndex((line, index) => line !== own[index]);
  // A block that someone has moved to the end stays there.
  if (start < 0 || (start > 0 && start === own.length)) return [...edits];
  return edits.map((edit) => (edit.line < start ? edit : { ...edit, line: edit.line + whole.length - own.length }));
}
