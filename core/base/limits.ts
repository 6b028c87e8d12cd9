import { ContextsError } from "./error.js";

const MIB = 1024 * 1024;

export const LIMITS = {
  contextFileBytes: 4 * MIB,
  manifestBytes: 8 * MIB,
  lockBytes: 64 * MIB,
  itemFileBytes: 25 * MIB,
  itemBytes: 100 * MIB,
  items: 10_000,
  nodes: 100_000,
  targets: 100_000,
  aliases: 1000,
  folderDepth: 64,
  sourceDepth: 16,
  /** Combinations of older versions that are tried to get round a conflict. */
  attempts: 100,
} as const;

export function checkSize(file: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new ContextsError("too-large", `\`${file}\` is larger than the limit of ${limit / MIB} MiB`, {
    hint: "split it, or leave it out",
  });
}

export function checkCount(things: "nodes" | "targets" | "items", count: number): void {
  if (count <= LIMITS[things]) return;
  throw new ContextsError("too-large", `more than ${LIMITS[things].toLocaleString("en")} ${things}`, {
    hint: "split the source, or select less of it",
  });
}
