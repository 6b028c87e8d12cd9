/** A project's own text is judged without our block, whose text is judged once, at its source. */
import { ContextsError } from "../../base/error.js";
import { withLf } from "../../base/hash.js";
import { isText } from "../../base/text.js";
import type { Disk } from "../disk/inspect.js";
import { ownTextOf } from "../disk/instruction-block.js";
import type { NamedFile } from "./source-files.js";

/** A file that does not show where its block is counts as own text throughout. */
function withoutBlock(name: string, bytes: Buffer): Buffer {
  try {
    return isText(bytes) ? Buffer.from(ownTextOf(name, bytes.toString())) : bytes;
  } catch (error) {
    if (error instanceof ContextsError) return bytes;
    throw error;
  }
}

/** An exception for an own file has the hash of these bytes, so that it outlasts an update of the block. */
export function ownTextAt(disk: Disk, name: string): NamedFile {
  const whole = withLf(disk.read(name));
  const bytes = withoutBlock(name, whole);
  const [all, own] = [whole, bytes].map((text) => text.toString().split("\n")) as [string[], string[]];
  const linesAbove = all.findIndex((line, index) => line !== own[index]);
  return { name, bytes, lineInFile: (line) => (line > linesAbove ? line + all.length - own.length : line) };
}
