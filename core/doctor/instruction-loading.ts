/** Whether the installed text reaches an agent that starts in the working directory. */
import fs from "node:fs";
import path from "node:path";
import type { AgentWiring } from "../../schema/generated/output/doctor.js";
import type { Finding } from "../../schema/generated/output.js";
import { chainTo, joinPath } from "../base/paths.js";
import { quoteAll } from "../base/words.js";
import { type Lock, namesInUse, type Target } from "../formats/lock/lock.js";
import { foundAt, isInPlace } from "../install/disk/found.js";
import { type Disk, inspect } from "../install/disk/inspect.js";
import { knownLinkSupport } from "../install/disk/link-support.js";
import { isPlaceholder } from "../install/disk/ownership.js";
import { fromRoot, type Project } from "../install/disk/project.js";
import { outputsOfTarget } from "../install/disk/wanted-outputs.js";
import { CODEX_OVERRIDE } from "../tools/codex.js";
import { loadedFiles, withImportedFiles } from "../tools/loading.js";
import type { CodingTool, LoadingRules } from "../tools/tool.js";
import type { CheckOutcome } from "./run-check.js";

/** The files that hold a target's text now, edited or not. An own file counts only while it has its block. */
function holdersOf(disk: Disk, lock: Lock, target: string, locked: Target): string[] {
  return outputsOfTarget(lock, target, locked, "copies")
    .filter(
      (output) => output.text === undefined && foundAt(disk, output).kind === "file" && !isPlaceholder(disk, output),
    )
    .map((output) => fs.realpathSync(path.join(disk.root, output.path)));
}

function hintFor(
  project: Project,
  loading: LoadingRules,
  target: string,
  { linkAs, leftOut }: Target,
  loads: readonly string[],
  isIntact: boolean,
): string {
  const override = joinPath(target, CODEX_OVERRIDE);
  if (loads.includes(override)) return `\`${override}\` replaces it; move that text into \`AGENTS.md\``;
  if (!linkAs.includes(loading.linkName)) return `add \`${loading.linkName}\` to \`link_as\` and run \`contexts sync\``;
  if (leftOut?.includes(loading.linkName)) {
    return `the project's config leaves out \`${joinPath(target, loading.linkName)}\`; change that and run \`contexts sync\``;
  }
  const isInstalled = fs.existsSync(path.join(project.root, target, loading.linkName));
  if (isInstalled && !project.checkout && target !== fromRoot(project, ".")) {
    return `outside of git it reads only the folder that it starts in; run \`git init\` in \`${project.root}\``;
  }
  return isIntact ? "run `contexts sync`" : "run `contexts install`";
}

export async function checkInstructionLoading(
  project: Project,
  lock: Lock | undefined,
  { name, loading }: CodingTool,
): Promise<CheckOutcome & { wiring: AgentWiring }> {
  const files = loadedFiles(loading, project.cwd, project.checkout?.top);
  const loads = files.map((file) => fromRoot(project, file));
  const [disk, reached] = [inspect(project.root), await withImportedFiles(loading, files)];
  const findings = chainTo(fromRoot(project, ".")).flatMap((target): Finding[] => {
    const locked = lock?.targets.get(target);
    if (!lock || !locked || holdersOf(disk, lock, target, locked).some((file) => reached.has(file))) return [];
    // A team that leaves an agent out of `link_as` may just not use it.
    const isMeant = namesInUse(locked).includes(loading.linkName);
    const message = `\`${name}\` does not get the context of \`${target}\``;
    const isIntact = outputsOfTarget(lock, target, locked, knownLinkSupport(disk)).every((one) => isInPlace(disk, one));
    const hint = hintFor(project, loading, target, locked, loads, isIntact);
    return [{ code: "not-loaded", severity: isMeant ? "warning" : "note", path: target, message, hint }];
  });
  const summary = loads.length > 0 ? `loads ${quoteAll(loads)}` : "loads no instruction file here";
  return { summary, findings, wiring: { name, loads } };
}
