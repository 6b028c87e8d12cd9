/** From a worker's desk to the run's branches. Doing it twice merges once, so a crash in the middle costs nothing. */

import type { RunRepository, Work, WorkerRecord } from "../../../schema/generated/run.js";
import { sha256 } from "../../base/hash.js";
import type { createQueue } from "../../base/queue.js";
import { count, freeName, shortCommit } from "../../base/words.js";
import { advanceBranch } from "../../git/branches.js";
import { gitLine, literalLines } from "../../git/literal.js";
import { commitIn, mergeCommits, nestedIn, snapshotTree, treeAt } from "../../git/trees.js";
import { agentsIn, describeObjection, type Ruling, ruleOnWork, type Span } from "../boundary.js";
import { messageOfWorker } from "../commit-message.js";
import type { Desk, Seat } from "../desk.js";
import { baselineOf, noteMerged } from "../keep.js";
import { saveRun } from "../records.js";
import { writes } from "../roles.js";
import type { Shift } from "../shift.js";
import { unmergeable } from "../unmergeable.js";
import { untrackedIn } from "../untracked.js";
import { catchUp } from "./catch-up.js";
import { block, decisionOn } from "./needs.js";
import { noteMerge } from "./staleness.js";

/** Merges take turns. */
export type Turns = ReturnType<typeof createQueue>;

interface Offer extends Ruling {
  readonly seat: Seat;
  readonly work: Work;
  readonly tree: string;
  readonly head: string;
}

function ruleOnWorker(
  { terms }: Shift,
  worker: WorkerRecord,
  seat: Seat,
  span: Pick<Span, "from" | "to">,
): Promise<Ruling> {
  const { repository, worktree: checkout } = seat;
  const agents = writes(worker) ? agentsIn(terms, worker.units, repository) : [];
  return ruleOnWork(terms, { repository, checkout, ...span }, agents);
}

/** Only the files count. Commits that the agent made are dropped, and with them whatever it undid. */
async function offerOf(shift: Shift, worker: WorkerRecord, seat: Seat): Promise<Offer> {
  const { repository, origin, worktree } = seat;
  const work = worker.work.find((one) => one.repository === repository.id) as Work;
  const nested = await nestedIn(worktree);
  const tree = await snapshotTree(worktree, nested);
  const ruling = await ruleOnWorker(shift, worker, seat, { from: work.start, to: tree });
  work.changed = [...ruling.changed];
  const [{ submodules }, [head = work.start]] = await Promise.all([
    untrackedIn(worktree, tree, { ...baselineOf(worktree), start: work.start }),
    literalLines(worktree, ["rev-parse", "--verify", "HEAD"]),
  ]);
  const unchecked = await unmergeable(origin, work.start, { worktree, tree, nested, submodules });
  return { ...ruling, violations: [...ruling.violations, ...unchecked], seat, work, tree, head };
}

type Obstacle = Parameters<typeof block>[2];

/** What stops work that has these rulings, if anything does. A yes is for the very files that `files` identifies. */
function obstacleIn(
  { run }: Shift,
  worker: WorkerRecord,
  offers: readonly Offer[],
  files: string,
): Obstacle | undefined {
  const listed = (kind: "violations" | "approvals"): string[] =>
    offers.flatMap((offer) =>
      offer[kind].map(
        (one) => `${worker.work.length > 1 ? `${offer.work.repository}: ` : ""}${describeObjection(one)}`,
      ),
    );
  const [violations, approvals] = [listed("violations"), listed("approvals")];
  if (violations.length > 0) {
    const reason = `${count(violations.length, "change")} outside its boundary, so none of its work is merged`;
    return { kind: "violation", reason, details: violations };
  }
  const id = freeName(
    `${worker.id}-${shortCommit(sha256(files))}`,
    (need) => decisionOn(run.record, need) === "denied",
  );
  if (approvals.length === 0 || decisionOn(run.record, id) === "approved") return undefined;
  return { id, kind: "approval", reason: "its work needs approval", details: approvals };
}

async function merge(shift: Shift, worker: WorkerRecord, offer: Offer): Promise<Obstacle | undefined> {
  const { seat, work } = offer;
  const { origin } = seat;
  const repository = shift.run.record.repositories.find(({ id }) => id === work.repository) as RunRepository;
  const branch = await catchUp(shift, seat.repository, repository);
  let { tree, changed } = offer;
  if (branch.tip !== work.start) {
    const theirs = await gitLine(origin, ["commit-tree", "-p", work.start, "-m", worker.id, tree]);
    const [merged, before] = await Promise.all([mergeCommits(origin, branch.tip, theirs), treeAt(origin, branch.tip)]);
    if (merged.conflicts.length > 0) {
      const details = merged.conflicts.map((file) => `\`${file}\``);
      return { kind: "conflict", reason: "its work conflicts with what was merged meanwhile", details };
    }
    if (merged.tree === before) return undefined;
    // Git follows a rename that was merged meanwhile, so the change may reach files that the worker never touched.
    const ruling = await ruleOnWorker(shift, worker, seat, { from: branch.tip, to: merged.tree });
    const approvals = ruling.approvals.filter(({ path }) => !offer.approvals.some((asked) => asked.path === path));
    const files = [offer.tree, ...approvals.map(({ path }) => path)].join();
    const obstacle = obstacleIn(shift, worker, [{ ...offer, ...ruling, approvals }], files);
    if (obstacle) return obstacle;
    [tree, changed] = [merged.tree, ruling.changed];
  }
  const message = await messageOfWorker(shift.run, worker);
  const commit = await commitIn(origin, { tree, parents: [branch.tip], message });
  await advanceBranch(origin, branch, commit);
  work.merged = commit;
  repository.tip = commit;
  noteMerge(shift, { repository: repository.id, changed, by: worker });
  return undefined;
}

/** Returns whether all of it is merged. If not, the worker is blocked. */
export async function land(shift: Shift, worker: WorkerRecord, desk: Desk, inTurn: Turns): Promise<boolean> {
  const offers = await Promise.all(desk.seats.map((seat) => offerOf(shift, worker, seat)));
  let obstacle = obstacleIn(shift, worker, offers, offers.map(({ tree }) => tree).join());
  if (!obstacle) {
    worker.step = "merging";
    saveRun(shift.run);
  }
  for (const offer of offers.filter(({ changed }) => changed.length > 0)) {
    obstacle ??= await inTurn(() => merge(shift, worker, offer));
  }
  if (obstacle) block(shift, worker, obstacle);
  else for (const offer of offers) noteMerged(offer.seat.worktree, offer);
  return !obstacle;
}
