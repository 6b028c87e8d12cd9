/** The built library, for tests that run too many commands to start a process for each. */

import { createRequire } from "node:module";
import type * as Library from "../../core/index.js";
import { type WriteFault, watchWrites } from "./faults.cjs";
import type { Folder } from "./sandbox.js";

export const contexts: typeof Library = createRequire(import.meta.url)("contexts-cli");

type Operation = (options: object) => Promise<unknown>;

/** Runs an operation, and returns its error, if any, and its calls that write to the project. */
export async function attempt(
  project: Folder,
  command: keyof typeof Library,
  options: object,
  fault: Omit<WriteFault, "root"> = {},
) {
  const stop = watchWrites({ root: project.root, ...fault });
  const error = await (contexts[command] as Operation)({ ...options, cwd: project.root }).then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  return { error, writes: stop() };
}
