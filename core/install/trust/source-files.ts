/** The files behind a lock that an agent can reach, as their authors wrote them. */
import { unlessInvalid } from "../../base/error.js";
import { sha256, withLf } from "../../base/hash.js";
import { joinPath } from "../../base/paths.js";
import { getOwn } from "../../base/records.js";
import { isText } from "../../base/text.js";
import type { Lock } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Exceptions } from "../../formats/manifest/policy.js";
import type { Disk } from "../disk/inspect.js";
import { ownTextOf } from "../disk/instruction-block.js";
import { cachedPath, unescapePath } from "../disk/layout.js";
import type { Output } from "../disk/output.js";
import type { LayerRef } from "../render/inputs.js";
import { type FileFormat, spelledOut } from "./hidden.js";

export interface NamedFile {
  /** `source:path`, or a path of the project. */
  readonly name: string;
  readonly bytes: Buffer;
  readonly format?: FileFormat;
  /** The id of the item that it belongs to. */
  readonly item?: string;
  /** Where `bytes` are only a part of the file, the number that one of their lines has there. */
  readonly lineInFile?: (line: number) => number;
}

export type CachedFiles = ReadonlyMap<string, readonly Output[]>;

export function nameOfLayer({ source, path }: LayerRef): string {
  return source === LOCAL ? path : `${source}:${path}`;
}

/** Layers, linked files and cached files, each once. */
export function filesFromSources({ sources, targets }: Lock, caches: CachedFiles): LayerRef[] {
  const all = [
    ...[...targets.values()].flatMap(({ layers }) => layers),
    ...[...sources].flatMap(([source, { files = {} }]) => Object.keys(files).map((path) => ({ source, path }))),
    ...[...caches].flatMap(([source, files]) =>
      files.map(({ path }) => ({ source, path: unescapePath(path.slice(cachedPath(source, "").length)) })),
    ),
  ];
  return [...new Map(all.map((layer) => [nameOfLayer(layer), layer])).values()];
}

/** A source also chooses the folders that it maps. These stand for their names alone. */
export function entryNames({ targets }: Lock): NamedFile[] {
  const bytes = Buffer.alloc(0);
  return [...targets].flatMap(([target, { linkAs }]) =>
    linkAs.map((name) => ({ name: joinPath(target, name), bytes })),
  );
}

/** Several items may come from one file. */
export const distinctFiles = (files: readonly NamedFile[]): NamedFile[] => [
  ...new Map(files.map((file) => [file.name, file])).values(),
];

export function isExcepted(exceptions: Exceptions | undefined, { name, bytes }: NamedFile): boolean {
  return getOwn(exceptions, name) === sha256(bytes);
}

/** The entry of `allow_hidden` or `allow_secrets` for a file. */
export function exceptionFor({ name, bytes }: NamedFile): string {
  return `${spelledOut(JSON.stringify(name))}: ${sha256(bytes)}`;
}

/** What a hint says above such entries. */
export function exceptionHint(when: string, section: string, present: Exceptions | undefined): string {
  return `${when}, put this in \`contexts.yml\`${present ? `, under \`${section}\`:` : `:\n${section}:`}`;
}

/** A file without our block, which is checked at its source. So an exception for the file outlasts an update of the block. */
export function ownTextAt(disk: Disk, name: string): NamedFile {
  const whole = withLf(disk.read(name));
  // A file whose block cannot be found counts as own text throughout.
  const bytes = (isText(whole) && unlessInvalid(() => Buffer.from(ownTextOf(name, whole.toString())))) || whole;
  const [all, own] = [whole, bytes].map((text) => text.toString().split("\n")) as [string[], string[]];
  const linesAbove = all.findIndex((line, index) => line !== own[index]);
  return { name, bytes, lineInFile: (line) => (line > linesAbove ? line + all.length - own.length : line) };
}
