/**
 * The approved plan of a run: its plan, with every contract, boundary, setting and command that follows from the
 * project's files. Approval stores it, and the engine reads nothing else, so no later edit changes what runs.
 */
import fs from "node:fs";
import path from "node:path";
import type { Contract } from "../../../schema/generated/output/contract.js";
import type { Plan } from "../../../schema/generated/plan.js";
import { ContextsError } from "../../base/error.js";
import { readIfPresent, replaceFile } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { lookupBy } from "../../base/lookup.js";
import { getOrAdd } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { freeName } from "../../base/words.js";
import { deriveContract } from "../../contracts/derive/contract.js";
import type { Agent } from "../../contracts/policy/agents.js";
import type { WritePolicy } from "../../contracts/policy/write-policy.js";
import type { Orchestration } from "../../formats/manifest/orchestration.js";
import { gitFoldersOf } from "../../sources/git/checkout.js";
import type { Run } from "../records/run-record.js";
import { readContextFiles } from "../workspace/context-files.js";
import type { Unit } from "../workspace/units.js";
import { findRepo, type RunWorkspace, type WorkspaceRepo } from "../workspace/workspace.js";
import { checkPlan } from "./check-plan.js";
import type { PlanDraft } from "./plan-file.js";
import { type PinnedRunners, pinRunners } from "./runner-scripts.js";

export interface ApprovedRepo extends WorkspaceRepo {
  /** The name of its worktree beside the others', which is that of its checkout, so that `../api` still leads there. */
  readonly name: string;
  /** Its write policy, under the key that `terms.json` uses. Absent for a repository that is only depended on. */
  readonly charter?: WritePolicy;
}

/** What all the units of one agent have in common. It grows with their number. */
interface SharedUnitData {
  readonly agent: Agent;
  readonly contract: Contract;
  /** The text of `contract.read`. */
  readonly texts: readonly string[];
}

export type ApprovedUnit = Unit & SharedUnitData;

export interface ApprovedPlan extends PinnedRunners {
  readonly version: 1;
  readonly plan: Plan;
  readonly spec: string;
  readonly settings: Orchestration;
  readonly repositories: readonly ApprovedRepo[];
  readonly units: readonly ApprovedUnit[];
}

/** On disk the shared data is written once, under `shares`, and each unit has an index into that. */
interface StoredApprovedPlan extends Omit<ApprovedPlan, "units"> {
  readonly shares: readonly SharedUnitData[];
  readonly units: readonly (Omit<Unit, "agent"> & { readonly share: number })[];
}

const approvedPlanFileOf = ({ folder }: Run): string => path.join(folder, "terms.json");

const withIds = lookupBy<Unit>(({ id }) => [id]);

export const unitsOf = ({ units }: ApprovedPlan, ids: readonly string[]): ApprovedUnit[] => withIds(units, ids);

/** The repositories that these units lie in. */
export function repositoriesOf(approved: ApprovedPlan, ids: readonly string[]): ApprovedRepo[] {
  const worked = new Set(unitsOf(approved, ids).map(({ repository }) => repository));
  return approved.repositories.filter(({ id }) => worked.has(id));
}

/** The repositories of these units, and the ones that those depend on. */
export function repositoriesWithDependencies(approved: ApprovedPlan, ids: readonly string[]): ApprovedRepo[] {
  const own = repositoriesOf(approved, ids);
  const wanted = own.flatMap(({ id, dependsOn }) => [id, ...dependsOn]);
  return approved.repositories.filter(({ id }) => wanted.includes(id));
}

async function resolveRepositories(workspace: RunWorkspace, units: readonly Unit[]): Promise<ApprovedRepo[]> {
  const worked = workspace.repositories.filter(({ id }) => units.some(({ repository }) => repository === id));
  const dependencies = worked.flatMap(({ dependsOn }) => dependsOn);
  const needed = workspace.repositories.filter((one) => !worked.includes(one) && dependencies.includes(one.id));
  const byGitFolder = new Map<string, ApprovedRepo>();
  for (const repository of [...worked, ...needed.filter((one) => findRepo(workspace.storage, one))]) {
    const checkout = findRepo(workspace.storage, repository)?.checkout;
    const top = checkout?.top ?? path.resolve(workspace.storage.project.root, repository.path);
    const gitFolder = checkout ? gitFoldersOf(checkout).common : top;
    const other = byGitFolder.get(gitFolder);
    if (other && !worked.includes(repository)) continue;
    if (other) {
      throw new ContextsError("invalid-plan", `\`${other.id}\` and \`${repository.id}\` are one git repository`, {
        hint: "list it once under `repositories`; inside one repo, owned nodes split the work",
      });
    }
    const taken = [...byGitFolder.values()].map(({ name }) => name);
    const name = freeName(path.basename(top), (candidate) => taken.includes(candidate));
    const inputs = worked.includes(repository) ? await workspace.contractInputsOf(repository) : undefined;
    byGitFolder.set(gitFolder, { ...repository, name, charter: inputs?.writePolicy });
  }
  return [...byGitFolder.values()];
}

export async function deriveApprovedPlan(
  workspace: RunWorkspace,
  draft: PlanDraft,
  session: Session,
): Promise<ApprovedPlan> {
  checkPlan(draft, workspace.units);
  const { plan, spec } = draft;
  const named = new Set([...plan.workers, ...plan.gates].flatMap(({ units = [] }) => units));
  const planned = workspace.units.filter(({ id }) => named.has(id));
  return { version: 1, plan, spec, ...(await resolveUnits(workspace, planned, session)) };
}

/** The contracts, repositories, settings and runners that work on these units needs. */
export async function resolveUnits(
  workspace: RunWorkspace,
  planned: readonly Unit[],
  session: Session,
): Promise<Omit<ApprovedPlan, "version" | "plan" | "spec">> {
  const repositories = await resolveRepositories(workspace, planned);

  async function sharedDataOf({ agent, repository: id }: Unit): Promise<SharedUnitData> {
    const repository = repositories.find((one) => one.id === id) as ApprovedRepo;
    const inputs = await workspace.contractInputsOf(repository);
    const { contract, excerpts } = await deriveContract(inputs, agent, session);
    const files = readContextFiles(workspace.storage, repository.context);
    const read = [...contract.read, ...files.map(({ entry }) => entry)];
    const texts = [...excerpts, ...files].map(({ text }) => text);
    return { agent, contract: { ...contract, read }, texts };
  }
  const shares = new Map<Agent, Promise<SharedUnitData>>();
  const units = await Promise.all(
    planned.map(async (unit) => ({ ...unit, ...(await getOrAdd(shares, unit.agent, () => sharedDataOf(unit))) })),
  );
  return { settings: workspace.settings, ...pinRunners(workspace), repositories, units };
}

function toStored(approved: ApprovedPlan): StoredApprovedPlan {
  const shares: SharedUnitData[] = [];
  const numbers = new Map<Contract, number>();
  const units = approved.units.map(({ agent, contract, texts, ...unit }) => ({
    ...unit,
    share: getOrAdd(numbers, contract, () => shares.push({ agent, contract, texts }) - 1),
  }));
  return { ...approved, units, shares };
}

function fromStored({ shares, units, ...approved }: StoredApprovedPlan): ApprovedPlan {
  return { ...approved, units: units.map(({ share, ...unit }) => ({ ...unit, ...(shares[share] as SharedUnitData) })) };
}

const textOf = (approved: ApprovedPlan): string => JSON.stringify(toStored(approved));

export const hashOfApprovedPlan = (approved: ApprovedPlan): string => sha256(textOf(approved));

/** Returns its hash, which the approval records. */
export function writeApprovedPlan(run: Run, approved: ApprovedPlan): string {
  const text = textOf(approved);
  fs.mkdirSync(run.folder, { recursive: true });
  replaceFile(approvedPlanFileOf(run), text);
  return sha256(text);
}

/** `undefined` unless the file is exactly what was approved. */
export function readApprovedPlan(run: Run): ApprovedPlan | undefined {
  const text = readIfPresent(approvedPlanFileOf(run));
  return text !== undefined && sha256(text) === run.record.approval?.terms ? fromStored(JSON.parse(text)) : undefined;
}
