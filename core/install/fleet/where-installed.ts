/** Whether a command has any business in a repo. */
import path from "node:path";
import { statOf } from "../../base/files.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { installsFiles } from "../../formats/manifest/manifest.js";
import { holdsSpecs } from "../../formats/manifest/repositories.js";
import { readManifest } from "../disk/project.js";
import type { RepoStep } from "./run-in-repos.js";
import { projectOf, type WorkspaceMember } from "./workspace.js";

/** A gate answers for every listed repo, so it fails on one that has no lock. */
export type FleetPurpose = "gate" | "change";

async function isLeftOut(member: WorkspaceMember, purpose: FleetPurpose): Promise<boolean> {
  if (!member.error && statOf(path.join(member.folder, LOCK_NAME))) return false;
  const project = projectOf(member);
  if (purpose === "gate" && member.listed && !holdsSpecs(member.listed)) return false;
  const { manifest } = await readManifest(project);
  return !manifest || !installsFiles(manifest);
}

/** Passes over the repos that install nothing. */
export function whereInstalled<Result>(purpose: FleetPurpose, step: RepoStep<Result>): RepoStep<Result> {
  return async (member) => ((await isLeftOut(member, purpose)) ? { ok: true, skipped: "has no lock" } : step(member));
}
