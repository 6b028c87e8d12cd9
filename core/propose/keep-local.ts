/** `--local`: what was added to a source's text goes to the end of the folder's own file. */
import { textAround } from "../disk/found.js";
import { instructionBlock, ownTextOf } from "../disk/instruction-block.js";
import type { Output } from "../disk/output.js";
import { outputsOfTarget } from "../disk/outputs.js";
import type { Survey } from "../disk/survey.js";
import type { Target } from "../lock/lock.js";
import { LOCAL } from "../manifest/manifest.js";
import { trimBlankLines } from "../render/node.js";
import { linesOf, type Part } from "../render/parts.js";
import { withoutSelfImports } from "../render/target.js";
import { gistOf } from "../resolve/adopt.js";
import { cut } from "./cut.js";
import { hunksBetween, unplaceable } from "./lines.js";
import { type Placed, placeInPart } from "./place.js";
import type { Printed } from "./press.js";
import type { Edit, Tracing } from "./trace.js";

const UPSTREAM = "the project's own file can only add text; leave out `--local` to propose this to the source";

/** The own file for a folder that has none, with its block and before any addition. */
export interface NewOwnFile {
  readonly target: string;
  readonly path: string;
  readonly text: string;
}

export interface KeptLocal {
  readonly placed: readonly Placed[];
  readonly newFile?: NewOwnFile;
}

function additionsTo(part: Part, lines: readonly string[]): string[] {
  return hunksBetween(part.lines, lines).flatMap(({ start, end, from, to }) => {
    const changed = part.lines.slice(start, end).find((line) => line.trim() !== "");
    if (changed) throw unplaceable(`"${changed}" of \`${part.material.name}\` was changed or removed`, UPSTREAM);
    return trimBlankLines(lines.slice(from, to).join("\n")) || [];
  });
}

/** The own file in which the edit was made, or else the first. Without one, the first entry becomes it. */
function destinationOf({ lock }: Survey, file: Output, target: string): Output {
  if (file.kind === "block") return file;
  const outputs = outputsOfTarget(lock, target, lock.targets.get(target) as Target, "links");
  const entry = outputs.find(({ role }) => role === "entry");
  if (!entry) throw unplaceable("its folder has no name left for a file of its own", "add one with `link_as`");
  return entry;
}

function newOwnFile({ surveyed, ownTexts }: Tracing, target: string, path: string, printed: Buffer): NewOwnFile {
  const sources = new Set(surveyed.lock.targets.get(target)?.layers.map(({ source }) => source));
  const present = ownTexts.has(path) ? textAround(surveyed.disk, path) : "";
  return { target, path, text: instructionBlock(path, [...sources]).write(present, printed.toString()) };
}

export function keepLocal(
  tracing: Tracing,
  { output: file, name: madeIn }: Edit,
  { bytes, parts }: Printed,
  edited: readonly string[],
): KeptLocal {
  const [{ surveyed }, { target }] = [tracing, file];
  if (target === undefined) throw unplaceable("it is a copy of a source's file, and no layer of a target", UPSTREAM);
  const written = cut(parts, edited);
  const placed: Placed[] = [];
  const additions: string[] = [];
  for (const [index, part] of parts.entries()) {
    if (part.material.name === LOCAL) placed.push(...placeInPart(part, written[index] ?? [], madeIn));
    else additions.push(...additionsTo(part, written[index] ?? []));
  }
  const typed = [...placed.flatMap(({ lines }) => lines), ...additions].join("\n");
  if (withoutSelfImports(typed, surveyed.lock.targets.get(target)?.linkAs ?? []) !== typed) {
    throw unplaceable("it would import itself", "take out the `@` line that names this file");
  }
  if (additions.length === 0) return { placed };

  const { kind, path } = destinationOf(surveyed, file, target);
  const newFile = kind === "block" ? undefined : newOwnFile(tracing, target, path, bytes);
  const present = ownTextOf(path, newFile?.text ?? textAround(surveyed.disk, path));
  const addition = additions.join("\n\n");
  // An interrupted run has written it already.
  if (gistOf(present).endsWith(gistOf(addition))) return { placed, newFile };
  const before = linesOf(present);
  const lines = [...(before.at(-1)?.trim() === "" ? [] : [""]), ...linesOf(addition)];
  placed.push({ action: "insert", line: before.length, lines, source: LOCAL, path, madeIn });
  return { placed, newFile };
}
