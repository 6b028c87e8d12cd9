/** An own stub or link gets a target's text only while it leads to the file that holds it. */
import { ignoreContextsError } from "../../base/error.js";
import { joinPath } from "../../base/paths.js";
import { quoteAll } from "../../base/words.js";
import { modeOf, namesInUse, type Target } from "../../formats/lock/lock.js";
import type { ProjectState } from "../disk/project-state.js";
import { chooseOutputs } from "../place/choose-outputs.js";
import { inspectLinkNames } from "../place/link-names.js";
import { createLinkFollower } from "../place/own-links.js";
import type { OutdatedReason } from "./reason.js";

/** The paths of a target at which `sync` would now put another output, or none. */
async function changedPaths({ project, disk, lock }: ProjectState, target: string, locked: Target): Promise<string[]> {
  const outputs = locked.outputs ?? [];
  const kinds = new Map(outputs.map(({ path, kind }) => [path, kind]));
  const names = namesInUse(locked);
  const { nameStates } = await inspectLinkNames({
    disk,
    target,
    names,
    follow: createLinkFollower(disk, project.checkout),
    isOurs: async ({ path }) => kinds.has(path) && kinds.get(path) !== "block",
    installed: new Set(),
    newOwnFiles: new Map(),
    canLieDeeper: true,
    isInUse: () => false,
  });
  // Where a name has its own output, another place for that name was passed over on purpose.
  const asPlaced = nameStates.map((state) => {
    const path = joinPath(target, state.name);
    return kinds.has(path) && kinds.get(path) !== "block" ? { kind: "free" as const, name: state.name, path } : state;
  });
  const now = chooseOutputs({ target, mode: modeOf(lock.settings, target), nameStates: asPlaced });
  const blocks = new Set(now.flatMap(({ kind, path }) => (kind === "block" ? path : [])));
  const lacking = asPlaced.flatMap(({ kind, path }) => (kind === "free" && !kinds.has(path) ? path : []));
  const moved = [...blocks, ...kinds.keys()].filter((path) => blocks.has(path) !== (kinds.get(path) === "block"));
  return [...new Set([...lacking, ...moved])];
}

/** `targets` have all their outputs on disk. A damaged file is reported as that, and not here. */
export async function findOutdatedLayout(
  projectState: ProjectState,
  targets: readonly (readonly [string, Target])[],
): Promise<OutdatedReason[]> {
  const reasons: OutdatedReason[] = [];
  for (const [target, locked] of targets) {
    const paths = (await changedPaths(projectState, target, locked).catch(ignoreContextsError)) ?? [];
    const message = `${quoteAll(paths)} would not get this folder's text exactly once`;
    if (paths[0] !== undefined) reasons.push({ path: paths[0], message, targets: [target] });
  }
  return reasons;
}
