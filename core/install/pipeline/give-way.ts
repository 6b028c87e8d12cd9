/** After the team's install has changed, private outputs leave the paths that it has taken, and git sees those again. */
import { apply } from "../disk/apply.js";
import { inOrder } from "../disk/changes.js";
import { planChanges } from "../disk/plan-changes.js";
import { whileHidden } from "../disk/privacy.js";
import { besideTeam } from "../disk/private-project.js";
import { type Project, readLockText } from "../disk/project.js";
import { compareWithLock, readStateHere } from "../disk/project-state.js";

export async function giveWay(found: Project, project: Project): Promise<void> {
  if (readLockText(found) === undefined) return;
  const state = await readStateHere(besideTeam(found, project));
  const { disk, lock } = state;
  if (!lock.unavailable) return;
  const leaving = (await compareWithLock(state)).filter((one) => one.leaving && one.owner === "us");
  const input = { disk, edits: "keep", contents: new Map(), command: "install" } as const;
  const { changes } = planChanges(leaving, { ...input, shownAs: ({ path }) => path });
  await whileHidden(state.project, { lock, files: [], restored: [] }, () => apply(disk, { changes: inOrder(changes) }));
}
