/** Reading what `git cat-file --batch` and `--batch-check` print. */

export type BatchMode = "--batch" | "--batch-check";

export interface BatchBlob {
  readonly id: string;
  readonly size: number;
  /** Empty under `--batch-check`. */
  readonly content: Buffer;
}

/** One entry for each name that was asked for; `undefined` if it names nothing, or no blob. */
export function parseBatch(output: Buffer, mode: BatchMode): (BatchBlob | undefined)[] {
  const blobs: (BatchBlob | undefined)[] = [];
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1 || output.length;
    const [, id = "", type, size] = /^([\da-f]+) (\w+) (\d+)\n$/.exec(output.toString("latin1", at, start)) ?? [];
    at = size === undefined || mode === "--batch-check" ? start : start + Number(size) + 1;
    blobs.push(type === "blob" ? { id, size: Number(size), content: output.subarray(start, at - 1) } : undefined);
  }
  return blobs;
}
