/** What a project's own files offer to a run: its repositories, the units that work is split by, and its commands. */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { pathBetween } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { type ContractInputs, openContractInputsOrEmpty } from "../../contracts/policy/inputs.js";
import { type Orchestration, readOrchestration } from "../../formats/manifest/orchestration.js";
import { holdsSpecs } from "../../formats/manifest/repositories.js";
import { findProject, type Project, readManifest } from "../../install/disk/project.js";
import { readRepositoryList } from "../../install/fleet/workspace.js";
import type { Checkout } from "../../sources/git/checkout.js";
import type { RunStorage } from "../records/storage.js";
import { agentUnits, repositoryUnit, scopeUnits, type Unit } from "./units.js";

export interface WorkspaceRepo {
  readonly id: string;
  /** Its project's root, from that of the project that holds the run. */
  readonly path: string;
  readonly mainBranch?: string;
  readonly dependsOn: readonly string[];
  readonly setup?: string;
  /** Files that its workers read, from the root of the project that holds the run. */
  readonly context: readonly string[];
}

export interface RunWorkspace {
  readonly storage: RunStorage;
  readonly settings: Orchestration;
  /** The manifest's runners, by name. */
  readonly runners: Readonly<Record<string, readonly string[]>>;
  /** `settings.indexes`, absolute. */
  readonly indexes: readonly string[];
  readonly repositories: readonly WorkspaceRepo[];
  /** The listed repositories, or else the owned scopes; then each agent. */
  readonly units: readonly Unit[];
  contractInputsOf(repository: WorkspaceRepo): Promise<ContractInputs>;
}

/** The id of the project itself among the repositories. */
export const PROJECT_REPO_ID = ".";
export const PROJECT_REPO: WorkspaceRepo = { id: PROJECT_REPO_ID, path: ".", dependsOn: [], context: [] };

type CheckedOut = Project & { readonly checkout: Checkout };

export function findRepo({ project }: RunStorage, repository: WorkspaceRepo): CheckedOut | undefined {
  const folder = path.resolve(project.root, repository.path);
  const found = isFolder(folder) ? findProject({ cwd: folder }) : undefined;
  return found?.checkout && found.root === found.cwd ? { ...found, checkout: found.checkout } : undefined;
}

export function projectAt(storage: RunStorage, repository: WorkspaceRepo): CheckedOut {
  const found = findRepo(storage, repository);
  if (found) return found;
  const isItself = repository.id === PROJECT_REPO_ID;
  const hint = isItself ? "run `git init`, and commit" : "clone it with `contexts install -r`, or correct its `path`";
  const folder = isItself ? storage.project.root : repository.path;
  throw new ContextsError("no-repo", `there is no git repo at \`${folder}\``, { hint });
}

/** A repo that is not cloned yet can be planned for, as one without context. Approval needs the clone. */
function projectOrEmpty(storage: RunStorage, repository: WorkspaceRepo): Project {
  const root = path.resolve(storage.project.root, repository.path);
  return findRepo(storage, repository) ?? { root, cwd: root, checkout: undefined };
}

export async function openRunWorkspace(storage: RunStorage, session: Session): Promise<RunWorkspace> {
  const { project } = storage;
  const [{ manifest }, listing, inputs] = await Promise.all([
    readManifest(project),
    readRepositoryList(project),
    openContractInputsOrEmpty(project, session),
  ]);
  const settings = readOrchestration(listing?.orchestration ?? manifest?.orchestration);
  const absolute = (written: string): string => path.resolve(listing?.root ?? project.root, written);
  const fromProjectRoot = (written: string): string => pathBetween(project.root, absolute(written));
  const listed = listing?.repositories ?? [];
  const repositories = listed.map(({ id, path: folder, mainBranch, dependsOn, setup, context }) => {
    return { id, path: fromProjectRoot(folder), mainBranch, dependsOn, setup, context: context.map(fromProjectRoot) };
  });
  const itself = { id: PROJECT_REPO_ID, path: ".", dependsOn: [], setup: settings.setup, context: [] };
  const counted = listing
    ? listed.filter((one) => !holdsSpecs(one)).map(repositoryUnit)
    : scopeUnits(inputs, PROJECT_REPO_ID);
  const opened = new Map([[PROJECT_REPO_ID, Promise.resolve(inputs)]]);
  return {
    storage,
    settings,
    runners: Object.fromEntries(Object.entries(manifest?.runners ?? {}).map(([name, { command }]) => [name, command])),
    indexes: settings.indexes.map(absolute),
    repositories: [...repositories, itself],
    units: [...counted, ...agentUnits(inputs, PROJECT_REPO_ID)],
    contractInputsOf: (repository) =>
      getOrAdd(opened, repository.id, () => openContractInputsOrEmpty(projectOrEmpty(storage, repository), session)),
  };
}
