/** Whether the installed text reaches an agent that starts in the working directory. */
import fs from "node:fs";
import path from "node:path";
import type { AgentWiring } from "../../schema/generated/output/doctor.js";
import type { Finding } from "../../schema/generated/output.js";
import { chainTo, joinPath } from "../base/paths.js";
import { quoteAll } from "../base/words.js";
import { isOurLinkValue } from "../disk/layout.js";
import { fromRoot, type Project } from "../disk/project.js";
import type { Lock } from "../lock/lock.js";
import { CODEX_OVERRIDE } from "../tools/codex.js";
import { loadedFiles, reachedFrom, realPaths } from "../tools/loading.js";
import type { CodingTool, Loading } from "../tools/tool.js";
import type { Verdict } from "./check.js";

function remedy(
  project: Project,
  loading: Loading,
  target: string,
  linkAs: readonly string[],
  loads: readonly string[],
): string {
  const override = joinPath(target, CODEX_OVERRIDE);
  if (loads.includes(override)) return `\`${override}\` replaces it; move that text to a \`local\` layer`;
  if (!linkAs.includes(loading.linkName)) return `add \`${loading.linkName}\` to \`link_as\` and run \`contexts sync\``;
  const isInstalled = fs.existsSync(path.join(project.root, target, loading.linkName));
  return isInstalled && !project.checkout && target !== fromRoot(project, ".")
    ? `outside of git it reads only the folder that it starts in; run \`git init\` in \`${project.root}\``
    : "run `contexts install`";
}

export async function checkWiring(
  project: Project,
  lock: Lock | undefined,
  { name, loading }: CodingTool,
): Promise<Verdict & { wiring: AgentWiring }> {
  const files = loadedFiles(loading, project.cwd, project.checkout?.top);
  const loads = files.map((file) => fromRoot(project, file));
  // Without symlinks, git checks a link out as a file that holds only its value.
  const withText = files.filter((file) => !isOurLinkValue(fs.readFileSync(file, "utf8")));
  const reached = await reachedFrom(loading, withText);
  const findings = chainTo(fromRoot(project, ".")).flatMap((target): Finding[] => {
    const linkAs = lock?.targets.get(target)?.linkAs;
    if (!linkAs) return [];
    const entries = linkAs.map((link) => path.join(project.root, target, link));
    if (realPaths(entries).some((entry) => reached.has(entry))) return [];
    // A team that leaves an agent out of `link_as` may just not use it.
    const isMeant = linkAs.includes(loading.linkName);
    const message = `\`${name}\` does not get the context of \`${target}\``;
    const hint = remedy(project, loading, target, linkAs, loads);
    return [{ code: "not-loaded", severity: isMeant ? "warning" : "note", path: target, message, hint }];
  });
  const summary = loads.length > 0 ? `loads ${quoteAll(loads)}` : "loads no instruction file here";
  return { summary, findings, wiring: { name, loads } };
}
