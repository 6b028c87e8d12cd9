/** Tells the project's own text from the installed text beside it. Own text is never proposed. */
import { isText, withoutBom } from "../base/text.js";
import type { Difference } from "../disk/compare.js";
import { contentIn, textAround } from "../disk/found.js";
import { instructionBlock, mayHoldBlock, ownTextOf } from "../disk/instruction-block.js";
import type { Output, RegionOutput } from "../disk/output.js";
import { holderOf } from "../disk/outputs.js";
import type { Survey } from "../disk/survey.js";
import { linesOf } from "../render/parts.js";
import { sharesLines } from "../resolve/additions.js";
import { gistOf } from "../resolve/adopt.js";
import { type LineEdit, unplaceable } from "./lines.js";
import type { Press } from "./press.js";

export const blockAt = (path: string): RegionOutput => ({
  kind: "block",
  path,
  role: "entry",
  sha256: "",
  region: instructionBlock(path),
});

/** The block of a file that stands where the lock has a link or a whole file. A source's text may only quote one. */
function unexpectedBlockIn(path: string, text: string, printed: Buffer): string | undefined {
  return mayHoldBlock(printed) ? undefined : contentIn(blockAt(path), text);
}

/** Whether an entry differs from the lock only by text of the project's, which `sync` makes an own file. */
export async function isOwnText({ disk, lock }: Survey, press: Press, { output, found }: Difference): Promise<boolean> {
  const { kind, path, role, target } = output;
  if (target === undefined || role !== "entry" || kind === "block" || found.kind !== "file") return false;
  if (!isText(disk.read(path))) return false;
  const [text, { bytes }] = [textAround(disk, path), await press.print(output)];
  const block = unexpectedBlockIn(path, text, bytes);
  if (block !== undefined) return gistOf(block) === gistOf(bytes.toString());
  // A one-line import has none of a source's text, and a link to an own file led to more than that text.
  if (output.text !== undefined || (kind === "link" && holderOf(lock, target).kind === "block")) return true;
  const isLink = kind === "link" || (output.kind === "file" && output.standsFor !== undefined);
  return isLink && !sharesLines(text, bytes.toString());
}

/** An editor that saves through a link can leave a copy of the own file in its place. Only its block is ours. */
export function withoutOwnText({ disk, lock }: Survey, output: Output, text: string, printed: Buffer): string {
  const { kind, path, target } = output;
  const block = kind === "block" || target === undefined ? undefined : unexpectedBlockIn(path, text, printed);
  if (block === undefined) return text;
  const holder = holderOf(lock, target as string);
  const kept = holder.kind === "block" ? ownTextOf(holder.path, textAround(disk, holder.path)) : "";
  if (gistOf(ownTextOf(path, text)) === gistOf(kept)) return block;
  throw unplaceable(
    "it has an edited block, and also text of the project's own that installing it again would lose",
    "undo the edit in the block, run `contexts sync`, and make the edit again",
  );
}

/** Moves edits of a file's own text, whose lines are counted without the block, to their lines in the whole file. */
export function aroundBlock<Edit extends LineEdit>(path: string, text: string, edits: readonly Edit[]): Edit[] {
  const [whole, own] = [linesOf(withoutBom(text)), linesOf(withoutBom(ownTextOf(path, text)))];
  const start = whole.findIndex((line, index) => line !== own[index]);
  // A block that someone has moved to the end stays there.
  if (start < 0 || (start > 0 && start === own.length)) return [...edits];
  return edits.map((edit) => (edit.line < start ? edit : { ...edit, line: edit.line + whole.length - own.length }));
}
