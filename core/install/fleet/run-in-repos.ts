/** Runs one step in many repos. A failure is that repo's report, and never stops the rest. */

import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { ProjectReport } from "../../../schema/generated/output/fleet.js";
import {
  ContextsError,
  type ErrorCode,
  EXIT_CODES,
  errorData,
  FINDINGS_EXIT,
  toContextsError,
} from "../../base/error.js";
import { statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { installsFiles } from "../../formats/manifest/manifest.js";
import { holdsSpecs } from "../../formats/manifest/repositories.js";
import { isUnknownTag } from "../../formats/manifest/tags.js";
import { findPrivateProject } from "../disk/private-project.js";
import { readManifest } from "../disk/project.js";
import { projectOf, type WorkspaceMember } from "./workspace.js";

/** Enough to overlap the waits for git, and few enough for a server's limit on connections. */
const AT_ONCE = 8;

export interface Report<Result> extends Omit<ProjectReport, "result"> {
  readonly result?: Result;
}

export interface FleetResult<Result> {
  readonly projects: readonly Report<Result>[];
}

export interface FleetOptions extends Session {
  /** 1 for a step that never waits: side by side, such steps only keep each other's garbage alive. */
  readonly atOnce?: number;
}

export type RepoStep<Result> = (member: WorkspaceMember) => Promise<Omit<Report<Result>, "path" | "id">>;

/** The reports are in the order of the members. */
export async function runInRepos<Result>(
  members: readonly WorkspaceMember[],
  { onProgress, atOnce = AT_ONCE }: FleetOptions,
  step: RepoStep<Result>,
): Promise<Report<Result>[]> {
  const reports: Report<Result>[] = [];
  const waiting = members.entries();
  let done = 0;
  async function work(): Promise<void> {
    for (const [index, member] of waiting) {
      const { path, listed } = member;
      const outcome = await step(member).catch((thrown: unknown) => {
        const error = toContextsError(thrown);
        if (error.code === "unexpected" && thrown instanceof Error) {
          onProgress?.({ kind: "detail", message: `${path}: ${thrown.stack}` });
        }
        return { ok: false, error: errorData(error) };
      });
      reports[index] = { path, id: listed?.id, ...outcome };
      onProgress?.({ kind: "project", path, done: ++done, total: members.length });
      // A step may never wait for anything, and timers draw the progress and renew the leases on other projects.
      await setImmediate();
    }
  }
  await Promise.all(Array.from({ length: atOnce }, work));
  return reports;
}

/** The reports, with later ones in place of those of the same repos. */
export function mergeReports<Result>(
  reports: readonly Report<Result>[],
  later: readonly Report<Result>[],
): Report<Result>[] {
  return [...new Map([...reports, ...later].map((report) => [report.path, report])).values()];
}

/** A run that passed over every repo has checked nothing, and must not look like a success. */
export function toFleetResult<Result>(projects: readonly Report<Result>[]): FleetResult<Result> {
  if (projects.some(({ skipped, cloned }) => skipped === undefined || cloned)) return { projects };
  throw new ContextsError("no-lock", "none of the repos has a `contexts.lock`", {
    hint: "install a first source with `contexts add -r <source>`",
  });
}

/** The lowest of the repos' exit codes above 0, so that 5 means findings and nothing worse. */
export function exitCodeOf({ projects }: FleetResult<unknown>): number {
  const failed = projects.filter(({ ok }) => !ok);
  const codes = new Set(failed.map(({ error }) => (error ? EXIT_CODES[error.code as ErrorCode] : FINDINGS_EXIT)));
  return codes.size > 0 ? Math.min(...codes) : 0;
}

/** A gate answers for every listed repo, so it fails on one that has no lock. */
export type FleetPurpose = "gate" | "change";

const NO_LOCK = { ok: true, skipped: "has no lock" };

async function isLeftOut(member: WorkspaceMember, purpose: FleetPurpose): Promise<boolean> {
  if (!member.error && statOf(join(member.folder, LOCK_NAME))) return false;
  const project = projectOf(member);
  if (purpose === "gate" && member.listed && !holdsSpecs(member.listed)) return false;
  const { manifest } = await readManifest(project);
  return !manifest || !installsFiles(manifest);
}

/** Passes over the repos in which the team installs nothing. */
export function whereTeamInstalled<Result>(purpose: FleetPurpose, step: RepoStep<Result>): RepoStep<Result> {
  return async (member) => ((await isLeftOut(member, purpose)) ? NO_LOCK : step(member));
}

/** Runs `untagged` in the repos whose sources lack the tag. That is an error only where no repo has it. */
export async function runInReposWithTag<Result>(
  members: readonly WorkspaceMember[],
  options: FleetOptions & { readonly tag?: string },
  tagged: RepoStep<Result>,
  untagged: RepoStep<Result>,
): Promise<Report<Result>[]> {
  const lacking = new Map<string, ContextsError>();
  const reports = await runInRepos(members, options, (member) =>
    tagged(member).catch((error: unknown) => {
      if (options.tag === undefined || !isUnknownTag(error, options.tag)) throw error;
      lacking.set(member.path, error);
      return { ok: true, skipped: error.message };
    }),
  );
  const [first] = members.flatMap(({ path }) => lacking.get(path) ?? []);
  if (first && reports.every(({ skipped }) => skipped !== undefined)) throw first;
  const rest = members.filter(({ path }) => lacking.has(path));
  return mergeReports(reports, await runInRepos(rest, options, untagged));
}

/** Passes over the repos that install nothing, not even privately. */
export function whereInstalled<Result>(purpose: FleetPurpose, step: RepoStep<Result>): RepoStep<Result> {
  return async (member) =>
    (await isLeftOut(member, purpose)) && !findPrivateProject(projectOf(member)) ? NO_LOCK : step(member);
}
