/** Where the code has changed much: under a node that has not kept up, or where there is no node. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { memoize } from "../../base/memoize.js";
import { chainTo, nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { count, quoteAll } from "../../base/words.js";
import { type Governor, governorsOf } from "../../contracts/context/governance.js";
import { isDotFolder } from "../../install/resolve/folders.js";
import { git } from "../../sources/git/command.js";
import { type LoggedChange, type LoggedCommit, logOf } from "../../sources/git/log.js";
import { withEnclosing } from "../folders.js";
import { type DriftContext, dayOf, driftFinding } from "./context.js";
import { DAY, type LastReview } from "./last-reviews.js";

const MUCH = { commits: 10, lines: 500 };
const ACTIVE = { commits: 5, days: 90 };
const BUSIEST_FILES = 3;

/** Package managers write these, thousands of lines at a time. */
const LOCKFILE = /\.lockb?$|-lock\.(?:json|yaml)$|^(?:go\.sum|npm-shrinkwrap\.json)$/;

interface Edit extends LoggedChange {
  readonly commit: LoggedCommit;
}

/** `edits` are newest first. */
function tally(edits: readonly Edit[]): { commits: number; lines: number; files: string[]; commit?: string } {
  const byFile = new Map<string, number>();
  for (const { path, lines } of edits) byFile.set(path, (byFile.get(path) ?? 0) + lines);
  return {
    commits: new Set(edits.map(({ commit }) => commit)).size,
    lines: edits.reduce((sum, { lines }) => sum + lines, 0),
    files: [...byFile]
      .sort(([, a], [, b]) => b - a)
      .slice(0, BUSIEST_FILES)
      .map(([path]) => path),
    commit: edits[0]?.commit.id,
  };
}

function describe({ commits, lines, files }: ReturnType<typeof tally>): string {
  return `${count(commits, "commit")} changed ${count(lines, "line")}, most in ${quoteAll(files)}`;
}

function changedCode(context: DriftContext, { node, time, by }: LastReview, edits: Edit[]): VerifyFinding | [] {
  const evidence = { ...tally(edits.filter(({ commit }) => commit.time > time)), since: dayOf(time) };
  if (evidence.commits < MUCH.commits && evidence.lines < MUCH.lines) return [];
  const event = by === "lastReviewed" ? "was reviewed" : "last changed";
  return driftFinding(context, node, by === "lastReviewed" ? by : "paths", {
    kind: "tree-outdated",
    code: "changed-code",
    message: `since this node ${event} on ${evidence.since}, ${describe(evidence)}`,
    hint: "hold the node against the code, then set its `lastReviewed` to today",
    evidence,
  });
}

function ungovernedFolder(context: DriftContext, folder: string, edits: Edit[], start: number): VerifyFinding | [] {
  const evidence = { ...tally(edits), since: dayOf(start), path: folder };
  if (evidence.commits < ACTIVE.commits || !context.present.has(folder)) return [];
  return driftFinding(context, undefined, "", {
    kind: "code-not-synced",
    code: "ungoverned-folder",
    path: folder,
    message: `this folder has no node, and since ${evidence.since}, ${describe(evidence)}`,
    hint: "write a node for it, or add it to the `paths:` of one",
    evidence,
  });
}

export async function findActivity(context: DriftContext, reviews: readonly LastReview[]): Promise<VerifyFinding[]> {
  const { checkout, nodeSet, lock, isContext } = context;
  // Counted back from the last commit, so that one commit gives one answer on any day.
  const latest = await git(checkout.folder, ["log", "-1", "--no-show-signature", "--format=%ct", "HEAD", "--"]).text();
  const start = Number(latest) * 1000 - ACTIVE.days * DAY;
  const earliest = reviews.reduce((first, { time }) => Math.min(first, time), start);
  const since = `--max-age=${Math.max(0, Math.floor(earliest / 1000))}`;
  const commits = await logOf(checkout, ["--numstat", "--find-renames", "--no-merges", since]);

  const decidersOf = memoize((path): Governor[] => governorsOf(nodeSet.governors, path));
  const targets = new Set([...lock.targets.keys()].filter((target) => target !== "."));
  // A folder that holds a governed one is too wide to be given a node, so its other subfolders are counted one by one.
  const enclosing = withEnclosing([...targets, ...nodeSet.governors.map(({ folder }) => folder)]);
  const gapAt = (path: string): string | undefined => {
    const above = chainTo(parentOf(path));
    const isCovered = decidersOf(path).some(({ folder, glob }) => folder !== "." || glob);
    if (isCovered || above.some((folder) => targets.has(folder))) return undefined;
    const gap = above.find((folder) => !enclosing.has(folder));
    return gap && !isDotFolder(gap) ? gap : undefined;
  };

  const [byNode, byGap] = [new Map<string, Edit[]>(), new Map<string, Edit[]>()];
  for (const commit of commits) {
    for (const touch of commit.touches) {
      if (isContext(touch.path) || LOCKFILE.test(nameOf(touch.path))) continue;
      const edit = { ...touch, commit };
      for (const node of new Set(decidersOf(edit.path).map((governor) => governor.node))) append(byNode, node, edit);
      const gap = commit.time >= start && gapAt(edit.path);
      if (gap) append(byGap, gap, edit);
    }
  }
  return [
    ...reviews.flatMap((entry) => changedCode(context, entry, byNode.get(entry.node.id) ?? [])),
    ...[...byGap].flatMap(([folder, edits]) => ungovernedFolder(context, folder, edits, start)),
  ];
}
