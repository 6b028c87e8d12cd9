/** `--local`: what was added to a source's text goes to the end of the project's own layer for that target. */
import { joinPath } from "../base/paths.js";
import { own } from "../base/records.js";
import { freePath } from "../disk/changes.js";
import { realPathOf } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import type { Survey } from "../disk/survey.js";
import { LOCAL } from "../manifest/manifest.js";
import { trimBlankLines } from "../render/node.js";
import { linesOf, type Part } from "../render/parts.js";
import { withoutSelfImports } from "../render/target.js";
import { gistOf } from "../resolve/adopt.js";
import { cut } from "./cut.js";
import { hunksBetween, unplaceable } from "./lines.js";
import { type Placed, placeInPart, type ReadOriginal } from "./place.js";

const UPSTREAM = "a layer of the project can only add text; leave out `--local` to propose this to the source";

export interface KeptLocal {
  readonly placed: readonly Placed[];
  /** For a target that had no layer of its own. */
  readonly newLayer?: string;
}

function additionsTo(part: Part, lines: readonly string[]): string[] {
  return hunksBetween(part.lines, lines).flatMap(({ start, end, from, to }) => {
    const changed = part.lines.slice(start, end).find((line) => line.trim() !== "");
    if (changed) throw unplaceable(`"${changed}" of \`${part.material.name}\` was changed or removed`, UPSTREAM);
    return trimBlankLines(lines.slice(from, to).join("\n")) || [];
  });
}

/** The last of the target's layers that no other target carries, or else a new one. */
function layerFor({ disk, lock }: Survey, target: string): { path: string; newLayer?: string } {
  const carriers = (path: string): string[] =>
    [...lock.targets].flatMap(([folder, { layers }]) =>
      layers.some((layer) => layer.source === LOCAL && layer.path === path) ? folder : [],
    );
  const files = own(lock.local?.mappings, target) ?? [];
  const present = files.findLast((file) => carriers(file).length === 1);
  if (present) return { path: realPathOf(disk.root, present) ?? present };
  const path = freePath(disk, undefined, (suffix) => joinPath(target, `AGENTS.project${suffix}.md`));
  return { path, newLayer: path };
}

export async function keepLocal(
  surveyed: Survey,
  read: ReadOriginal,
  { target }: Output,
  parts: readonly Part[],
  edited: readonly string[],
  madeIn: string,
): Promise<KeptLocal> {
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

  const { path, newLayer } = layerFor(surveyed, target);
  const present = await read(LOCAL, path);
  const addition = additions.join("\n\n");
  // An interrupted run has written it already.
  if (gistOf(present).endsWith(gistOf(addition))) return { placed, newLayer };
  const before = linesOf(present);
  const lines = [...(before.at(-1)?.trim() ? [""] : []), ...linesOf(addition)];
  placed.push({ action: "insert", line: before.length, lines, source: LOCAL, path, madeIn });
  return { placed, newLayer };
}
