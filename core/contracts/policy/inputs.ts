import type { Session } from "../../base/session.js";
import { type Project, readHistoryText, readLockText, readManifest } from "../../install/disk/project.js";
import { emptyProjectState, type ProjectState, readProjectState } from "../../install/disk/project-state.js";
import { git } from "../../sources/git/command.js";
import { type NodeSet, nodeSetOf } from "../context/node-set.js";
import { type CommittedLayout, layoutAt } from "./committed-layout.js";
import { buildWritePolicy, type WritePolicy } from "./write-policy.js";

/** What a project's contracts are derived from. */
export interface ContractInputs {
  readonly projectState: ProjectState;
  readonly nodeSet: NodeSet;
  readonly writePolicy: WritePolicy;
}

async function layoutAtHead({ checkout }: Project): Promise<CommittedLayout> {
  const head = checkout && (await git(checkout.folder, ["rev-parse", "--verify", "HEAD"]).tryText());
  return checkout && head ? layoutAt(checkout, head.trim()) : {};
}

export async function contractInputsOf(projectState: ProjectState, session: Session): Promise<ContractInputs> {
  const { project, lock } = projectState;
  const [nodeSet, { manifest }, layout] = await Promise.all([
    nodeSetOf(projectState, session),
    readManifest(project),
    layoutAtHead(project),
  ]);
  const writePolicy = buildWritePolicy(project.root, lock, nodeSet, manifest, readHistoryText(project));
  return { projectState, nodeSet, writePolicy: { ...writePolicy, ...layout } };
}

export async function openContractInputs(project: Project, session: Session): Promise<ContractInputs> {
  return contractInputsOf(readProjectState(project), session);
}

/** A project that has no lock has no zones, but it has its guards and the agents of its manifest. */
export function openContractInputsOrEmpty(project: Project, session: Session): Promise<ContractInputs> {
  return readLockText(project) === undefined
    ? contractInputsOf(emptyProjectState(project), session)
    : openContractInputs(project, session);
}
