/** Instruction files that agents load beside ours, or in their place. */
import type { AuditFinding } from "../../../schema/generated/output/audit.js";
import { joinPath } from "../../base/paths.js";
import { type Lock, namesInUse } from "../../formats/lock/lock.js";
import { CODEX_OVERRIDE } from "../../tools/codex.js";
import { alternatePathsOf } from "../../tools/instruction-names.js";
import { BEFORE_AGENTS_IN_ZED } from "../../tools/others.js";
import type { Disk } from "../disk/inspect.js";
import { realPathOf } from "../disk/local-layer.js";
import { outputsOf } from "../disk/wanted-outputs.js";

/** From each file that would hide one of ours to the agent that it does so for. */
function hidingPlaces({ targets }: Lock): Map<string, string> {
  const places = new Map<string, string>();
  for (const [target, locked] of targets) {
    const linkAs = namesInUse(locked);
    if (!linkAs.includes("AGENTS.md")) continue;
    const message = `Codex reads this file in the place of \`${joinPath(target, "AGENTS.md")}\``;
    places.set(joinPath(target, CODEX_OVERRIDE), message);
    for (const name of target === "." ? BEFORE_AGENTS_IN_ZED : []) {
      if (linkAs.includes(name)) break;
      places.set(name, "Zed reads this file in the place of `AGENTS.md`");
    }
  }
  return places;
}

/** In lower case, each path at which a tool finds a target's link name. The project may have a stub or a link there. */
function placesOfNames({ targets }: Lock): Set<string> {
  const paths = [...targets].flatMap(([target, locked]) =>
    namesInUse(locked)
      .flatMap((name) => [name, ...alternatePathsOf(name)])
      .map((name) => joinPath(target, name)),
  );
  return new Set(paths.map((path) => path.toLowerCase()));
}

/** `loaded` are the instruction files that git does not ignore. One that hides ours is found even if it is ignored. */
export function findUnmanagedFiles(
  disk: Disk,
  lock: Lock,
  loaded: readonly string[],
  layers: ReadonlySet<string>,
): AuditFinding[] {
  const names = placesOfNames(lock);
  const outputs = new Set(outputsOf(lock, "links").map(({ path }) => path));
  const isCovered = (path: string): boolean =>
    names.has(path.toLowerCase()) || outputs.has(realPathOf(disk.root, path) ?? path);
  const hiding = new Map(
    [...hidingPlaces(lock)].filter(([path]) => ["file", "link"].includes(disk.at(path).kind) && !isCovered(path)),
  );
  const unmanaged = loaded.filter((path) => !isCovered(path) && !layers.has(path) && !hiding.has(path));
  const findings: AuditFinding[] = [];
  for (const [path, message] of hiding) {
    const hint = "move its text into `AGENTS.md`, delete it, and run `contexts sync`";
    findings.push({ code: "hides-ours", severity: "error", path, line: 1, message, hint });
  }
  for (const path of unmanaged) {
    const message = "agents also read this file of the project's";
    const hint = "no source pins its text, so review a change to it like code";
    findings.push({ code: "unmanaged", severity: "note", path, line: 1, message, hint });
  }
  return findings;
}
