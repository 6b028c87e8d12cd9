/**
 * The terms of a run: its plan, with every contract, boundary, setting and command that follows from the project's
 * files. Approval seals them, and the engine reads nothing else, so no later edit changes what runs.
 */
import fs from "node:fs";
import path from "node:path";
import type { Contract } from "../../schema/generated/output/contract.js";
import type { Plan } from "../../schema/generated/plan.js";
import { ContextsError } from "../base/error.js";
import { readIfPresent, replaceFile } from "../base/files.js";
import { sha256 } from "../base/hash.js";
import { lookupBy } from "../base/lookup.js";
import { getOrAdd } from "../base/records.js";
import type { Session } from "../base/session.js";
import { freeName } from "../base/words.js";
import type { Agent } from "../contract/agents.js";
import type { Charter } from "../contract/charter.js";
import { deriveContract } from "../contract/derive.js";
import { gitFoldersOf } from "../git/checkout.js";
import type { Orchestration } from "../manifest/orchestration.js";
import type { Draft } from "./plan-file.js";
import { checkPlan } from "./plan-rules.js";
import { type Reading, readPointers } from "./pointers.js";
import type { Run } from "./records.js";
import { pinRunners } from "./scripts.js";
import { findRepo, type Repo, type Site } from "./site.js";
import type { Unit } from "./units.js";

export interface SealedRepo extends Repo {
  /** The name of its worktree beside the others', which is that of its checkout, so that `../api` still leads there. */
  readonly name: string;
  /** Absent for a repository that is only depended on. */
  readonly charter?: Charter;
}

/** What all the units of one agent have in common. It grows with their number. */
interface Share {
  readonly agent: Agent;
  readonly contract: Contract;
  /** The text of `contract.read`. */
  readonly texts: readonly string[];
}

export type SealedUnit = Unit & Share;

export interface Terms {
  readonly version: 1;
  readonly plan: Plan;
  readonly spec: string;
  readonly settings: Orchestration;
  readonly runners: Readonly<Record<string, readonly string[]>>;
  /** The SHA-256 of each script of the project that a runner starts, by absolute path. */
  readonly scripts: Readonly<Record<string, string>>;
  readonly repositories: readonly SealedRepo[];
  readonly units: readonly SealedUnit[];
}

/** On disk each share is written once, and a unit has its number. */
interface FiledTerms extends Omit<Terms, "units"> {
  readonly shares: readonly Share[];
  readonly units: readonly (Omit<Unit, "agent"> & { readonly share: number })[];
}

const termsFileOf = ({ folder }: Run): string => path.join(folder, "terms.json");

const withIds = lookupBy<Unit>(({ id }) => [id]);

export function unitsOf({ units }: Terms, ids: readonly string[]): SealedUnit[] {
  return withIds(units, ids);
}

/** The repositories that these units lie in. */
export function repositoriesOf(terms: Terms, ids: readonly string[]): SealedRepo[] {
  const worked = new Set(unitsOf(terms, ids).map(({ repository }) => repository));
  return terms.repositories.filter(({ id }) => worked.has(id));
}

/** Those, and the ones that they depend on. */
export function reachOf(terms: Terms, ids: readonly string[]): SealedRepo[] {
  const own = repositoriesOf(terms, ids);
  return terms.repositories.filter((one) => own.some((other) => other === one || other.dependsOn.includes(one.id)));
}

async function sealRepositories(site: Site, units: readonly Unit[]): Promise<SealedRepo[]> {
  const worked = site.repositories.filter(({ id }) => units.some(({ repository }) => repository === id));
  const needed = site.repositories.filter(
    (one) => !worked.includes(one) && worked.some(({ dependsOn }) => dependsOn.includes(one.id)),
  );
  const byGitFolder = new Map<string, SealedRepo>();
  for (const repository of [...worked, ...needed.filter((one) => findRepo(site.home, one))]) {
    const checkout = findRepo(site.home, repository)?.checkout;
    const top = checkout?.top ?? path.resolve(site.home.project.root, repository.path);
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
    const charter = worked.includes(repository) ? (await site.groundsOf(repository)).charter : undefined;
    byGitFolder.set(gitFolder, { ...repository, name, charter });
  }
  return [...byGitFolder.values()];
}

export async function deriveTerms(site: Site, draft: Draft, session: Session): Promise<Terms> {
  checkPlan(draft, site.units);
  const { plan, spec } = draft;
  const named = new Set([...plan.workers, ...plan.gates].flatMap(({ units = [] }) => units));
  const planned = site.units.filter(({ id }) => named.has(id));
  const repositories = await sealRepositories(site, planned);

  async function shareOf(unit: Unit): Promise<Share> {
    const repository = repositories.find(({ id }) => id === unit.repository) as SealedRepo;
    const { agent } = unit;
    const { contract, excerpts } = await deriveContract(await site.groundsOf(repository), agent, session);
    const pointed: readonly Reading[] = readPointers(site.home, repository.context);
    const read = [...contract.read, ...pointed.map(({ entry }) => entry)];
    const texts = [...excerpts, ...pointed].map(({ text }) => text);
    return { agent, contract: { ...contract, read }, texts };
  }
  const shares = new Map<Agent, Promise<Share>>();
  const units = await Promise.all(
    planned.map(async (unit) => ({ ...unit, ...(await getOrAdd(shares, unit.agent, () => shareOf(unit))) })),
  );
  return { version: 1, plan, spec, settings: site.settings, ...pinRunners(site), repositories, units };
}

function toFiled(terms: Terms): FiledTerms {
  const shares: Share[] = [];
  const numbers = new Map<Contract, number>();
  const units = terms.units.map(({ agent, contract, texts, ...unit }) => ({
    ...unit,
    share: getOrAdd(numbers, contract, () => shares.push({ agent, contract, texts }) - 1),
  }));
  return { ...terms, units, shares };
}

function fromFiled({ shares, units, ...terms }: FiledTerms): Terms {
  return { ...terms, units: units.map(({ share, ...unit }) => ({ ...unit, ...(shares[share] as Share) })) };
}

const textOf = (terms: Terms): string => JSON.stringify(toFiled(terms));

export const hashOfTerms = (terms: Terms): string => sha256(textOf(terms));

/** Returns their hash, which the approval records. */
export function writeTerms(run: Run, terms: Terms): string {
  const text = textOf(terms);
  fs.mkdirSync(run.folder, { recursive: true });
  replaceFile(termsFileOf(run), text);
  return sha256(text);
}

/** `undefined` unless they are the very ones that were approved. */
export function readTerms(run: Run): Terms | undefined {
  const text = readIfPresent(termsFileOf(run));
  return text !== undefined && sha256(text) === run.record.approval?.terms ? fromFiled(JSON.parse(text)) : undefined;
}
