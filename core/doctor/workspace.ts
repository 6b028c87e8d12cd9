import type { Check } from "../../schema/generated/output/doctor.js";
import type { Manifest } from "../formats/manifest/manifest.js";
import { readOrchestration } from "../formats/manifest/orchestration.js";
import type { Project } from "../install/disk/project.js";
import { readRepositoryList } from "../install/fleet/workspace.js";
import { checkIndexes, checkRepositories } from "./repositories.js";
import { runCheck } from "./run-check.js";

/** No line for what the project does not use. */
export async function checkWorkspace(project: Project, manifest: Manifest | undefined): Promise<Check[]> {
  const read = await runCheck(
    "repositories",
    async () => ({ summary: "", listing: await readRepositoryList(project) }),
    "cannot be read",
  );
  if (!read.outcome) return [read.check];
  const { listing } = read.outcome;
  const { riskSignals, indexes } = readOrchestration(listing?.orchestration ?? manifest?.orchestration);
  const examined = await Promise.all([
    ...(listing ? [runCheck("repositories", () => checkRepositories(project, listing, riskSignals))] : []),
    ...(indexes.length > 0 ? [runCheck("indexes", () => checkIndexes(listing?.root ?? project.root, indexes))] : []),
  ]);
  return examined.map(({ check }) => check);
}
