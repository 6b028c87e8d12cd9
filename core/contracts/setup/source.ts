import type { Session } from "../../base/session.js";
import type { BuiltInSource } from "../../install/pipeline/built-in-step.js";

/** Its code is loaded only in a project that has run `setup`. */
export function builtInSource(session: Session): BuiltInSource {
  return {
    relock: async (...input) => (await import("./relock.js")).relock(...input, session),
    contents: async (...input) => (await import("./relock.js")).contentsOf(...input, session),
  };
}
