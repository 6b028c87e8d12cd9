/** A renamed folder takes our outputs along. The manifest and the locks are made to follow it. */
import type { Finding } from "../../schema/generated/output.js";
import { chainTo, isWithin, joinPath, nameOf, parentOf, relativePath } from "../base/paths.js";
import { append, sortedEntries, sortedRecord } from "../base/records.js";
import { foundAt } from "../disk/found.js";
import type { Disk } from "../disk/inspect.js";
import { instructionBlock } from "../disk/instruction-block.js";
import type { Output } from "../disk/output.js";
import { outputsOfTarget } from "../disk/outputs.js";
import { LOCK_NAME, type Lock, RENDERED_NAME, type SourceRequest, type Target } from "../lock/lock.js";
import type { ManifestEdit } from "../manifest/edit.js";
import { localEdit, sourceEdits, writtenByTarget } from "../manifest/edits.js";
import { EVERY_TARGET, LOCAL, splitLocalFile } from "../manifest/manifest.js";
import type { Rule } from "./claims.js";
import { matchFolders, remapFolder } from "./folders.js";
import { rulesUnder } from "./offer.js";
import { openSources, placingOf, type Workbench, withEdits } from "./workbench.js";

/** From a folder's old path to its new one. */
type Renames = Readonly<Record<string, string>>;

/** An output of a lost target, by its path from that folder. */
interface Trace {
  readonly target: string;
  readonly name: string;
  readonly output: Output;
}

/** What tells one target's output from another's. The link of an older lock holds its target's name. */
function signatureAt(disk: Disk, folder: string, { name, output }: Trace): string | undefined {
  const path = joinPath(folder, name);
  const found = foundAt(
    disk,
    output.kind === "block" ? { ...output, path, region: instructionBlock(path) } : { ...output, path },
  );
  return found.kind === "link" ? nameOf(found.value) : found.kind === "file" ? found.lfSha256 : undefined;
}

const signatureOf = ({ output }: Trace): string =>
  output.kind === "link" ? nameOf(output.value) : (output.lfSha256 ?? output.sha256);

/** The new folder of each lost target, where exactly one fits. */
function findNewFolders(disk: Disk, traces: readonly Trace[], folders: readonly string[]): Map<string, string> {
  const found = new Map<string, string[]>();
  const kindOf = ({ name, output }: Trace): string => `${output.kind} ${name}`;
  for (const [kind, trace] of new Map(traces.map((one) => [kindOf(one), one]))) {
    for (const folder of folders) {
      const signature = signatureAt(disk, folder, trace);
      if (signature === undefined) continue;
      append(found, `${kind} ${signature}`, folder);
      if (trace.output.kind === "block" || trace.name === RENDERED_NAME) append(found, kind, folder);
    }
  }
  const moves = new Map<string, string>();
  for (const trace of traces) {
    // Edited text is still known where there is only one folder that it can be in.
    const isAlone = traces.filter((other) => kindOf(other) === kindOf(trace)).length === 1;
    const fitting =
      found.get(`${kindOf(trace)} ${signatureOf(trace)}`) ?? (isAlone ? found.get(kindOf(trace)) : []) ?? [];
    const [only, other] =
      fitting.length > 1 ? fitting.filter((folder) => nameOf(folder) === nameOf(trace.target)) : fitting;
    if (only !== undefined && other === undefined && ![...moves.values()].includes(only)) moves.set(trace.target, only);
  }
  return moves;
}

/** `a/api` at `b/api` is a rename of `a`, if that is gone too. */
function topmostRenames(isGone: (folder: string) => boolean, moves: ReadonlyMap<string, string>): Renames {
  let renames: Record<string, string> = {};
  for (let [from, to] of sortedEntries(moves)) {
    if (remapFolder(renames, from) === to) continue;
    const goesUp = (): boolean =>
      nameOf(from) === nameOf(to) && isGone(parentOf(from)) && parentOf(to) !== "." && !(parentOf(from) in renames);
    while (goesUp()) [from, to] = [parentOf(from), parentOf(to)];
    renames = { ...renames, [from]: to };
  }
  return renames;
}

function renamedLock(lock: Lock, moves: ReadonlyMap<string, string>, renames: Renames): Lock {
  const targets = [...lock.targets].map(([folder, target]): [string, Target] => {
    const to = moves.get(folder);
    if (to === undefined) return [folder, target];
    const moved = (path: string): string => remapFolder({ ...renames, [folder]: to }, path);
    const { outputs, adopted, layers } = target;
    return [
      to,
      {
        ...target,
        created: undefined,
        layers: layers.map((layer) => (layer.source === LOCAL ? { ...layer, path: moved(layer.path) } : layer)),
        outputs: outputs?.map((output) => ({ ...output, path: moved(output.path), to: output.to && moved(output.to) })),
        adopted: adopted?.map((one) =>
          one.kind === "layer" || one.kind === "backup" ? { ...one, value: moved(one.value) } : one,
        ),
      },
    ];
  });
  return { ...lock, targets: new Map(sortedEntries(targets)) };
}

function requestEdits(name: string, request: SourceRequest, rules: readonly Rule[], renames: Renames): ManifestEdit[] {
  const renamed = (folder: string): string => (folder === EVERY_TARGET ? folder : remapFolder(renames, folder));
  const byTarget = <T>(setting: Readonly<Record<string, T>> | undefined): unknown =>
    writtenByTarget(sortedRecord(Object.entries(setting ?? {}).map(([target, value]) => [renamed(target), value])));
  const inverse = Object.fromEntries(Object.entries(request.remap ?? {}).map(([theirs, ours]) => [ours, theirs]));
  const reached = Object.keys(renames).filter((from) => rules.some(({ pattern }) => isWithin(from, pattern)));
  const entries = new Map([
    ...reached.map((from) => [remapFolder(inverse, from), renamed(from)] as const),
    ...Object.entries(request.remap ?? {}).map(([theirs, ours]) => [theirs, renamed(ours)] as const),
  ]);
  const isNeeded = ([theirs, ours]: readonly [string, string]): boolean =>
    theirs !== ours || chainTo(theirs).some((above) => above !== theirs && entries.has(above));
  const keys = new Set(rules.map(({ key }) => key));
  const isTouched = (folders: readonly string[]): boolean => folders.some((folder) => renamed(folder) !== folder);
  const named = request.targets?.filter((target) => !keys.has(target)) ?? [];
  return sourceEdits(name, {
    ...(reached.length > 0 && { remap: sortedRecord([...entries].filter(isNeeded)) }),
    ...(isTouched(named) && {
      targets: request.targets?.map((target) => (keys.has(target) ? target : renamed(target))),
    }),
    ...(isTouched(Object.keys(request.tag ?? {})) && { tag: byTarget(request.tag) }),
    ...(isTouched(Object.keys(request.linkAs ?? {})) && { link_as: byTarget(request.linkAs) }),
  });
}

async function manifestEdits(bench: Workbench, renames: Renames): Promise<ManifestEdit[]> {
  const { sources, local, settings } = bench.manifest;
  const opened = await openSources(bench);
  const renamed = (path: string): string => remapFolder(renames, path);
  const renamedFile = (file: string): string => (splitLocalFile(file).source === LOCAL ? renamed(file) : file);
  return [
    ...Object.entries(sources).flatMap(([name, request]) =>
      requestEdits(name, request, rulesUnder(opened, name), renames),
    ),
    ...Object.entries(local).flatMap(([folder, { files }]) => {
      if (renamed(folder) === folder && files.every((file) => renamedFile(file) === file)) return [];
      const edit = localEdit(renamed(folder), files.map(renamedFile));
      return renamed(folder) === folder ? edit : [edit, localEdit(folder, [])];
    }),
    ...Object.entries(settings.modes ?? {}).flatMap(([folder, value]) =>
      renamed(folder) === folder
        ? []
        : [
            { keys: ["mode", renamed(folder)], value },
            { keys: ["mode", folder], value: undefined },
          ],
    ),
  ];
}

/** `lost` are the targets of the first lock whose folder is gone. */
export async function followRenames(
  bench: Workbench,
  lost: readonly string[],
): Promise<{ bench: Workbench; findings: Finding[] }> {
  const { disk, locks, index } = bench;
  const lock = locks.sides[0] as Lock;
  const traces = lost.flatMap((target): Trace[] => {
    const outputs = outputsOfTarget(lock, target, lock.targets.get(target) as Target, "links");
    const output = outputs.find(({ path }) => isWithin(target, path));
    return output ? [{ target, name: relativePath(target, output.path), output }] : [];
  });
  const isInOtherProject = (folder: string): boolean =>
    chainTo(folder).some((above) => above !== "." && disk.at(joinPath(above, LOCK_NAME)).kind !== "absent");
  const all = (await matchFolders(placingOf(bench), ["**"])).get("**") ?? [];
  const moves = findNewFolders(
    disk,
    traces,
    all.filter((folder) => !lock.targets.has(folder) && !isInOtherProject(folder)),
  );
  if (moves.size === 0) return { bench, findings: [] };

  const renames = topmostRenames((folder) => disk.folder(folder) === "absent" && !index.sparse.has(folder), moves);
  const sides = locks.sides.map((side) => renamedLock(side, moves, renames));
  return {
    bench: await withEdits({ ...bench, locks: { ...locks, sides } }, await manifestEdits(bench, renames)),
    findings: Object.entries(renames).map(([from, path]) => ({
      code: "renamed",
      severity: "note",
      path,
      message: `\`${from}\` was renamed to \`${path}\`, and its context follows it`,
    })),
  };
}
