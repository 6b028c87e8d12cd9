/**
 * The terms of a run: its plan, with every contract, boundary, setting and command that follows from the project's
 * files. Approval seals them, and the engine reads nothing else, so no later edit changes what runs.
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
import { type ContextFile, readContextFiles } from "../workspace/context-files.js";
import type { Unit } from "../workspace/units.js";
import { findRepo, type RunWorkspace, type WorkspaceRepo } from "../workspace/workspace.js";
import { checkPlan } from "./check-plan.js";
import type { PlanDraft } from "./plan-file.js";
import { pinRunners } from "./runner-scripts.js";

export interface ApprovedRepo extends WorkspaceRepo {
  /** The name of its worktree beside the others', which is that of its checkout, so that `../api` still leads there. */
  readonly name: string;
  /** Absent for a repository that is only depended on. */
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

export interface ApprovedPlan {
  readonly version: 1;
  readonly plan: Plan;
  readonly spec: string;
  readonly settings: Orchestration;
  readonly runners: Readonly<Record<string, readonly string[]>>;
  /** The SHA-256 of each script of the project that a runner starts, by absolute path. */
  readonly scripts: Readonly<Record<string, string>>;
  readonly repositories: readonly ApprovedRepo[];
  readonly units: readonly ApprovedUnit[];
}

/** On disk each share is written once, and a unit has its number. */
interface StoredApprovedPlan extends Omit<ApprovedPlan, "units"> {
  readonly shares: readonly SharedUnitData[];
  readonly units: readonly (Omit<Unit, "agent"> & { readonly share: number })[];
}

const approvedPlanFileOf = ({ folder }: Run): string => path.join(folder, "terms.json");

const withIds = lookupBy<Unit>(({ id }) => [id]);

export function unitsOf({ units }: ApprovedPlan, ids: readonly string[]): ApprovedUnit[] {
  return withIds(units, ids);
}

/** The repositories that these units lie in. */
export function repositoriesOf(approvedPlan: ApprovedPlan, ids: readonly string[]): ApprovedRepo[] {
  const worked = new Set(unitsOf(approvedPlan, ids).map(({ repository }) => repository));
  return approvedPlan.repositories.filter(({ id }) => worked.has(id));
}

/** Those, and the ones that they depend on. */
export function repositoriesWithDependencies(approvedPlan: ApprovedPlan, ids: readonly string[]): ApprovedRepo[] {
  const own = repositoriesOf(approvedPlan, ids);
  return approvedPlan.repositories.filter((one) =>
    own.some((other) => other === one || other.dependsOn.includes(one.id)),
  );
}

async function resolveRepositories(runWorkspace: RunWorkspace, units: readonly Unit[]): Promise<ApprovedRepo[]> {
  const worked = runWorkspace.repositories.filter(({ id }) => units.some(({ repository }) => repository === id));
  const needed = runWorkspace.repositories.filter(
    (one) => !worked.includes(one) && worked.some(({ dependsOn }) => dependsOn.includes(one.id)),
  );
  const byGitFolder = new Map<string, ApprovedRepo>();
  for (const repository of [...worked, ...needed.filter((one) => findRepo(runWorkspace.storage, one))]) {
    const checkout = findRepo(runWorkspace.storage, repository)?.checkout;
    const top = checkout?.top ?? path.resolve(runWorkspace.storage.project.root, repository.path);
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
    const charter = worked.includes(repository)
      ? (await runWorkspace.contractInputsOf(repository)).writePolicy
      : undefined;
    byGitFolder.set(gitFolder, { ...repository, name, charter });
  }
  return [...byGitFolder.values()];
}

export async function deriveApprovedPlan(
  runWorkspace: RunWorkspace,
  draft: PlanDraft,
  session: Session,
): Promise<ApprovedPlan> {
  checkPlan(draft, runWorkspace.units);
  const { plan, spec } = draft;
  const named = new Set([...plan.workers, ...plan.gates].flatMap(({ units = [] }) => units));
  const planned = runWorkspace.units.filter(({ id }) => named.has(id));
  return { version: 1, plan, spec, ...(await resolveUnits(runWorkspace, planned, session)) };
}

/** The contracts, repositories, settings and runners that work on these units needs. */
export async function resolveUnits(
  runWorkspace: RunWorkspace,
  planned: readonly Unit[],
  session: Session,
): Promise<Omit<ApprovedPlan, "version" | "plan" | "spec">> {
  const repositories = await resolveRepositories(runWorkspace, planned);

  async function shareOf(unit: Unit): Promise<SharedUnitData> {
    const repository = repositories.find(({ id }) => id === unit.repository) as ApprovedRepo;
    const { agent } = unit;
    const { contract, excerpts } = await deriveContract(
      await runWorkspace.contractInputsOf(repository),
      agent,
      session,
    );
    const pointed: readonly ContextFile[] = readContextFiles(runWorkspace.storage, repository.context);
    const read = [...contract.read, ...pointed.map(({ entry }) => entry)];
    const texts = [...excerpts, ...pointed].map(({ text }) => text);
    return { agent, contract: { ...contract, read }, texts };
  }
  const shares = new Map<Agent, Promise<SharedUnitData>>();
  const units = await Promise.all(
    planned.map(async (unit) => ({ ...unit, ...(await getOrAdd(shares, unit.agent, () => shareOf(unit))) })),
  );
  return { settings: runWorkspace.settings, ...pinRunners(runWorkspace), repositories, units };
}

function toStored(approvedPlan: ApprovedPlan): StoredApprovedPlan {
  const shares: SharedUnitData[] = [];
  const numbers = new Map<Contract, number>();
  const units = approvedPlan.units.map(({ agent, contract, texts, ...unit }) => ({
    ...unit,
    share: getOrAdd(numbers, contract, () => shares.push({ agent, contract, texts }) - 1),
  }));
  return { ...approvedPlan, units, shares };
}

function fromStored({ shares, units, ...approvedPlan }: StoredApprovedPlan): ApprovedPlan {
  return {
    ...approvedPlan,
    units: units.map(({ share, ...unit }) => ({ ...unit, ...(shares[share] as SharedUnitData) })),
  };
}

const textOf = (approvedPlan: ApprovedPlan): string => JSON.stringify(toStored(approvedPlan));

export const hashOfApprovedPlan = (approvedPlan: ApprovedPlan): string => sha256(textOf(approvedPlan));

/** Returns their hash, which the approval records. */
export function writeApprovedPlan(run: Run, approvedPlan: ApprovedPlan): string {
  const text = textOf(approvedPlan);
  fs.mkdirSync(run.folder, { recursive: true });
  replaceFile(approvedPlanFileOf(run), text);
  return sha256(text);
}

/** `undefined` unless they are the very ones that were approved. */
export function readApprovedPlan(run: Run): ApprovedPlan | undefined {
  const text = readIfPresent(approvedPlanFileOf(run));
  return text !== undefined && sha256(text) === run.record.approval?.terms ? fromStored(JSON.parse(text)) : undefined;
}

/** A request has no plan from which its contract could be derived again. */
export function requireRequestContract(run: Run): ApprovedPlan {
  const approvedPlan = readApprovedPlan(run);
  if (approvedPlan) return approvedPlan;
  throw new ContextsError("invalid-record", `\`${approvedPlanFileOf(run)}\` is missing or was changed`, {
    hint: `restore it, or remove the run with \`contexts runs clean ${run.record.id} --force\``,
  });
}
