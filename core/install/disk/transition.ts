import type { Lock } from "../../formats/lock/lock.js";
import type { Difference } from "./compare.js";
import type { Disk } from "./inspect.js";
import type { Project } from "./project.js";

/** A project's step from the `replaced` locks to `lock`, or to none. */
export interface Transition {
  readonly project: Project;
  readonly disk: Disk;
  readonly lock: Lock | undefined;
  readonly replaced: readonly Lock[];
  readonly differences: readonly Difference[];
}
