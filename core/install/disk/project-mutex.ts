import { withMutex } from "../../base/mutex.js";
import type { Session } from "../../base/session.js";
import { cleanUpStage } from "./apply.js";
import { PROJECT_MUTEX_FOLDER } from "./layout.js";
import type { Project } from "./project.js";

/** Runs `work` while no other run changes this project. `work` calls `stillHeld` before it changes anything. */
export function withProjectMutex<T>(
  { root }: Project,
  session: Session,
  work: (assertHeld: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const onWaiting = (): void => session.onProgress?.({ kind: "waiting" });
  return withMutex({ folder: `${root}/${PROJECT_MUTEX_FOLDER}`, what: "this project", onWaiting }, (assertHeld) => {
    cleanUpStage(root);
    return work(async () => assertHeld());
  });
}
