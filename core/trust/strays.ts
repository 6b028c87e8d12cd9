/** Instruction files that agents load beside ours, or in their place. */
import type { AuditFinding } from "../../schema/generated/output/audit.js";
import { joinPath } from "../base/paths.js";
import type { Disk } from "../disk/inspect.js";
import type { Lock } from "../lock/lock.js";
import { linkPaths } from "../lock/lock.js";
import { CODEX_OVERRIDE } from "../tools/codex.js";
import { isLoadedByATool } from "../tools/instruction-names.js";
import { BEFORE_AGENTS_IN_ZED } from "../tools/others.js";

/** From each file that would hide one of ours to the agent that it does so for. */
function hidingPlaces({ targets }: Lock): Map<string, string> {
  const places = new Map<string, string>();
  for (const [target, { linkAs }] of targets) {
    if (!linkAs.includes("AGENTS.md")) continue;
    places.set(
      joinPath(target, CODEX_OVERRIDE),
      `Codex reads this file in the place of \`${joinPath(target, "AGENTS.md")}\``,
    );
    for (const name of target === "." ? BEFORE_AGENTS_IN_ZED : []) {
      if (linkAs.includes(name)) break;
      places.set(name, "Zed reads this file in the place of `AGENTS.md`");
    }
  }
  return places;
}

/** `paths` are the files that git does not ignore. One that hides ours is found even if it is ignored. */
export function findStrays(
  disk: Disk,
  lock: Lock,
  paths: readonly string[],
  layers: ReadonlySet<string>,
): AuditFinding[] {
  const entries = new Set(linkPaths(lock));
  const hiding = new Map(
    [...hidingPlaces(lock)].filter(([path]) => !entries.has(path) && ["file", "link"].includes(disk.at(path).kind)),
  );
  const unmanaged = paths
    .filter(isLoadedByATool)
    .filter((path) => !entries.has(path) && !layers.has(path) && !hiding.has(path));
  const hint = "move its text into a source or a `local` layer, and delete it";
  return [
    ...[...hiding].map(
      ([path, message]): AuditFinding => ({ code: "hides-ours", severity: "error", path, line: 1, message, hint }),
    ),
    ...unmanaged.map(
      (path): AuditFinding => ({
        code: "unmanaged",
        severity: "warning",
        path,
        line: 1,
        message: "agents read this file, and the lock does not cover it",
        hint,
      }),
    ),
  ];
}
