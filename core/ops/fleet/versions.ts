import type { SourceSummary } from "../../../schema/generated/output/list.js";
import { shortCommit } from "../../base/words.js";
import { supersededCommits } from "../../sources/store/commit-order.js";

export interface SourceVersion {
  readonly name: string;
  /** The tag or branch, with the commit where repos have several of it. */
  readonly version: string;
  /** Another repo has a later commit of the same branch. */
  readonly behind: boolean;
}

const refOf = ({ url, resolved }: SourceSummary): string => JSON.stringify([url, resolved]);

/** Compares the sources of all repos, and returns how to describe each of them. */
export async function compareVersions(
  all: readonly SourceSummary[],
): Promise<(source: SourceSummary) => SourceVersion> {
  const superseded = new Map<string, string[]>();
  for (const source of all) {
    const { url, resolved } = source;
    const ref = refOf(source);
    if (!resolved || superseded.has(ref)) continue;
    const commits = new Set(
      all.flatMap((other) => (other.url === url && other.resolved === resolved && other.commit) || []),
    );
    if (commits.size > 1) superseded.set(ref, await supersededCommits(url, [...commits]));
  }
  return (source) => {
    const { name, resolved, commit } = source;
    if (!commit) return { name, version: resolved ?? "folder", behind: false };
    const older = superseded.get(refOf(source));
    const version = older ? `${resolved}@${shortCommit(commit)}` : (resolved ?? shortCommit(commit));
    return { name, version, behind: older?.includes(commit) ?? false };
  };
}
