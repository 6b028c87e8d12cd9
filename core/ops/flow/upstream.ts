import type { Finding } from "../../../schema/generated/output.js";
import type { Session } from "../../base/session.js";
import type { Survey } from "../../disk/survey.js";
import { hasManifest } from "../../lock/lock.js";
import { advance, refuseOffline } from "../../resolve/advance.js";
import { createShelf } from "../../resolve/shelf.js";
import { openWorkbench, resolveWorkbench } from "../../resolve/workbench.js";
import { changedCopies, changedTargets, withoutConversions } from "./summary.js";

export interface Upstream {
  /** The installed targets that `update` would change or remove. */
  readonly stale: ReadonlySet<string>;
  readonly findings: readonly Finding[];
}

export async function checkUpstream({ project, lock }: Survey, session: Session): Promise<Upstream> {
  refuseOffline(session);
  const bench = await openWorkbench(project, createShelf(project, session));
  const next = await resolveWorkbench(await advance(bench, { movePins: true }));
  const changes = withoutConversions(changedTargets(lock, next.lock), lock, next.lock);
  const stale = (message: string): Finding => ({
    code: "stale",
    severity: "error",
    message,
    hint: "run `contexts update`",
  });
  return {
    stale: new Set(changes.map(({ target }) => target)),
    findings: [
      ...changes
        .filter(({ change }) => change === "added")
        .map(({ target }) => stale(`upstream has new context for \`${target}\``)),
      ...(hasManifest(lock) ? changedCopies(lock, next.lock) : []).map((name) =>
        stale(`upstream has changed files of \`${name}\` that agents may open`),
      ),
    ],
  };
}
