import fs from "node:fs";
import { unlessGone } from "../../base/files.js";
import { withoutSecrets, withoutSecretValues } from "../../install/trust/secrets.js";

const SEARCHED_BYTES = 64 * 1024;

/** The end of a log, from the start of a line unless the last line alone is longer. Empty if there is no log. */
export function readLogTail(file: string, bytes: number): string {
  const log = unlessGone(() => fs.openSync(file, "r"));
  if (log === undefined) return "";
  try {
    const { size } = fs.fstatSync(log);
    // One byte more shows whether the cut falls on a line's start.
    const buffer = Buffer.allocUnsafe(Math.min(size, bytes + 1));
    const read = fs.readSync(log, buffer, 0, buffer.length, size - buffer.length);
    const text = new TextDecoder().decode(buffer.subarray(0, read));
    return size <= bytes ? text : text.slice(text.trimEnd().indexOf("\n") + 1 || 1).replace(/^\ufffd+/, "");
  } finally {
    fs.closeSync(log);
  }
}

/** The last lines of a log, for a run's record. A line that has to be cut loses its secrets first. */
export async function safeTailOf(file: string, most: number): Promise<string> {
  const text = withoutSecretValues(readLogTail(file, SEARCHED_BYTES).trimEnd());
  if (text.length <= most) return text;
  const lineEnd = text.indexOf("\n", text.length - most - 1);
  if (lineEnd >= 0) return text.slice(lineEnd + 1);
  return (await withoutSecrets(text.slice(text.lastIndexOf("\n") + 1))).slice(-most);
}
