import { sha256 } from "../../base/hash.js";
import { contentIn } from "../../install/disk/found.js";
import type { RegionOutput } from "../../install/disk/output.js";

/** Whether a file's new text changes the installed block in it, other than back to what the lock names. */
export function changesBlock(output: RegionOutput, before: string, after: string): boolean {
  const content = contentIn(output, after);
  if (content === contentIn(output, before)) return false;
  return content === undefined || sha256(content) !== (output.lfSha256 ?? output.sha256);
}
