/** The built library, for tests that run too many commands to start a process for each. */
import { createRequire } from "node:module";

export const contexts = createRequire(import.meta.url)("contexts-cli");

/** Runs an operation, and returns its error, if any, and its calls that write to the project. */
export async function attempt(project, command, options, fault = {}) {
  const stop = watchWrites({ root: project.root, ...fault });
  const error = await contexts[command]({ ...options, cwd: project.root }).then(
    () => undefined,
    (thrown) => thrown,
  );
  return { error, writes: stop() };
}
