import fs from "node:fs";
import path from "node:path";
import { errnoOf } from "../../base/error.js";

/** Always the same name, so that the next run clears what a killed one left. */
function scratchBeside(absolute: string): string {
  const scratch = path.join(path.dirname(absolute), ".contexts.tmp");
  fs.rmSync(scratch, { recursive: true, force: true });
  return scratch;
}

/** A rename that also leads to another file system, or into a new folder. At each end, all changes in one call. */
export function moveAnywhere(from: string, to: string): void {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  try {
    fs.renameSync(from, to);
    return;
  } catch (error) {
    if (errnoOf(error) !== "EXDEV") throw error;
  }
  const arriving = scratchBeside(to);
  fs.cpSync(from, arriving, { recursive: true, verbatimSymlinks: true });
  fs.renameSync(arriving, to);
  const leaving = scratchBeside(from);
  fs.renameSync(from, leaving);
  fs.rmSync(leaving, { recursive: true });
}
