/** `--local`: what was added to a source's text goes to the end of the folder's own file. */
import type { Target } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { withoutSelfImports } from "../../formats/markdown/self-imports.js";
import { textAround } from "../../install/disk/found.js";
import { instructionBlock, ownTextOf } from "../../install/disk/instruction-block.js";
import type { Output } from "../../install/disk/output.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { outputsOfTarget } from "../../install/disk/wanted-outputs.js";
import { normalizedText } from "../../install/place/adopt.js";
import { trimBlankLines } from "../../install/render/node.js";
import { type RenderedPart, splitLines } from "../../install/render/parts.js";
import type { EditedOutput, TraceContext } from "./context.js";
import { hunksBetween, unplaceable } from "./line-edits.js";
import { type LocatedEdit, locateInPart } from "./locate-edits.js";
import type { RenderedFile } from "./renderer.js";
import { splitIntoParts } from "./split-parts.js";

const UPSTREAM = "the project's own file can only add text; leave out `--local` to propose this to the source";

/** The own file for a folder that has none, with its block and before any addition. */
export interface OwnFileToCreate {
  readonly target: string;
  readonly path: string;
  readonly text: string;
}

export interface KeptLocal {
  readonly placed: readonly LocatedEdit[];
  readonly newFile?: OwnFileToCreate;
}

function additionsTo(part: RenderedPart, lines: readonly string[]): string[] {
  return hunksBetween(part.lines, lines).flatMap(({ start, end, from, to }) => {
    const changed = part.lines.slice(start, end).find((line) => line.trim() !== "");
    if (changed) throw unplaceable(`"${changed}" of \`${part.loadedSource.name}\` was changed or removed`, UPSTREAM);
    return trimBlankLines(lines.slice(from, to).join("\n")) || [];
  });
}

/** The own file in which the edit was made, or else the first. Without one, the first entry becomes it. */
function destinationOf({ lock }: ProjectState, file: Output, target: string): Output {
  if (file.kind === "block") return file;
  const outputs = outputsOfTarget(lock, target, lock.targets.get(target) as Target, "links");
  const entry = outputs.find(({ role }) => role === "entry");
  if (!entry) throw unplaceable("its folder has no name left for a file of its own", "add one with `link_as`");
  return entry;
}

export function keepLocal(
  { state, ownTexts }: TraceContext,
  { output: file, name: madeIn }: EditedOutput,
  { bytes, parts }: RenderedFile,
  edited: readonly string[],
): KeptLocal {
  const { target } = file;
  if (target === undefined) throw unplaceable("it is a copy of a source's file, and no layer of a target", UPSTREAM);
  const written = splitIntoParts(parts, edited);
  const placed: LocatedEdit[] = [];
  const additions: string[] = [];
  for (const [index, part] of parts.entries()) {
    if (part.loadedSource.name === LOCAL) placed.push(...locateInPart(part, written[index] ?? [], madeIn));
    else additions.push(...additionsTo(part, written[index] ?? []));
  }
  const typed = [...placed.flatMap(({ lines }) => lines), ...additions].join("\n");
  if (withoutSelfImports(typed, state.lock.targets.get(target)?.linkAs ?? []) !== typed) {
    throw unplaceable("it would import itself", "take out the `@` line that names this file");
  }
  if (additions.length === 0) return { placed };

  const { kind, path } = destinationOf(state, file, target);
  const sources = new Set(state.lock.targets.get(target)?.layers.map(({ source }) => source));
  let newFile: OwnFileToCreate | undefined;
  if (kind !== "block") {
    const around = ownTexts.has(path) ? textAround(state.disk, path) : "";
    newFile = { target, path, text: instructionBlock(path, [...sources]).write(around, bytes.toString()) };
  }
  const present = ownTextOf(path, newFile?.text ?? textAround(state.disk, path));
  const addition = additions.join("\n\n");
  // An interrupted run has written it already.
  if (normalizedText(present).endsWith(normalizedText(addition))) return { placed, newFile };
  const before = splitLines(present);
  const lines = [...(before.at(-1)?.trim() === "" ? [] : [""]), ...splitLines(addition)];
  placed.push({ action: "insert", line: before.length, lines, source: LOCAL, path, madeIn });
  return { placed, newFile };
}
