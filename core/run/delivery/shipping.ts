/** A run's branches as parcels, and their way to the base or to a pull request. */
import type { RunRepository } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { joinPath } from "../../base/paths.js";
import { shortCommit } from "../../base/words.js";
import { advanceBranch, type Branch, findBranch, requireBranch } from "../../git/branches.js";
import { type Checkout, splitPaths } from "../../git/checkout.js";
import { isInHistory } from "../../git/history.js";
import { literal, literalLines } from "../../git/literal.js";
import { treeAt } from "../../git/trees.js";
import { fetchUpstream, pushCommit, pushRemoteOf, upstreamOf, upstreamTip } from "../../git/upstream.js";
import { now, saveRun } from "../records.js";
import type { Shift } from "../shift.js";
import { projectAt } from "../site.js";
import type { SealedRepo } from "../terms.js";
import { unmergeable } from "../unmergeable.js";
import { violationNeed } from "./clearance.js";
import type { Checked, Courier } from "./deliver.js";
import { beyond, type Destination, forkOf, type Parcel, squash } from "./parcel.js";
import { offerBranch } from "./pull-request.js";
import { resolveConflict } from "./resolver.js";

interface Choices {
  readonly merge?: boolean;
  readonly noResolver?: boolean;
  readonly dryRun?: boolean;
}

export function placeOf({ run, terms }: Shift, entry: RunRepository): { repository: SealedRepo; origin: Checkout } {
  const repository = terms.repositories.find(({ id }) => id === entry.id) as SealedRepo;
  return { repository, origin: projectAt(run.home, repository).checkout };
}

async function chooseRemote(origin: Checkout, base: string): Promise<string | undefined> {
  const remote = await pushRemoteOf(origin, base);
  if (remote || (await literalLines(origin, ["remote"])).length === 0) return remote;
  throw new ContextsError("usage", `\`${origin.top}\` has several remotes, and none is the one to push to`, {
    hint: "choose one with `git config remote.pushDefault <name>`, or merge here with `--merge`",
  });
}

async function destinationOf(shift: Shift, entry: RunRepository, { merge, dryRun }: Choices): Promise<Destination> {
  const { session } = shift;
  const place = placeOf(shift, entry);
  const { origin } = place;
  const remote = merge ? undefined : await chooseRemote(origin, entry.base);
  if (remote && session.offline) {
    throw new ContextsError("unreachable", `cannot push to \`${remote}\` offline`, {
      hint: "merge here with `--merge`",
    });
  }
  const upstream = (await upstreamOf(origin, entry.base)) ?? (remote ? { remote, branch: entry.base } : undefined);
  if (upstream && !session.offline && !dryRun) await fetchUpstream(origin, upstream, session);
  const base = await requireBranch(origin, entry.base);
  const theirs = (upstream && (await upstreamTip(origin, upstream))) ?? base.tip;
  const destination = { ...place, entry, base, remote };
  if (remote || (await isInHistory(origin, base.tip, theirs))) return { ...destination, onto: theirs };
  if (await isInHistory(origin, theirs, base.tip)) return { ...destination, onto: base.tip };
  throw new ContextsError("not-ready", `\`${base.name}\` and its upstream each have commits that the other lacks`, {
    hint: `join them with \`git pull --no-rebase\` on \`${base.name}\` in \`${origin.top}\``,
  });
}

/** If commits that the engine did not make undid a change, the branch is squashed, so that the base never holds it. */
async function parcelOf({ run }: Shift, destination: Destination, tip: string): Promise<Parcel> {
  const { origin } = destination;
  const fork = await forkOf(destination, tip);
  const merged = new Set(run.record.workers.flatMap(({ work }) => work.map((one) => one.merged)));
  const added = (await literalLines(origin, ["rev-list", tip, ...beyond(fork)])).filter((one) => !merged.has(one));
  const names = async (args: readonly string[], input?: string): Promise<string[]> => {
    const listing = await literal(origin, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", ...args], { input });
    return splitPaths(listing.toString());
  };
  const touched = await names(["--stdin", "--no-commit-id", "--root", "-c"], added.map((one) => `${one}\n`).join(""));
  const changed = new Set(await names([fork.from, tip]));
  // A worker's submodule pointers were checked in its worktree, which knew commits that this checkout may not.
  const objections = await unmergeable(origin, fork.from, { tree: tip, nested: [] });
  const dangling = objections.filter(({ path }) => touched.includes(joinPath(origin.prefix, path)));
  if (dangling.length > 0) return { ...destination, fork, work: tip, need: violationNeed(destination, dangling) };
  if (touched.every((file) => changed.has(file))) return { ...destination, fork, work: tip };
  const work = await squash(run, origin, { fork, tip, tree: await treeAt(origin, tip), title: run.record.title });
  return { ...destination, fork, work };
}

async function branchOf({ origin, entry: { branch, tip } }: Destination): Promise<Branch> {
  const found = await findBranch(origin, branch);
  if (found) return found;
  throw new ContextsError("missing-ref", `\`${origin.top}\` no longer has the run's branch \`${branch}\``, {
    hint: `bring it back with \`git branch ${branch} ${shortCommit(tip)}\``,
  });
}

async function handOver(shift: Shift, parcel: Checked, commit: string): Promise<void> {
  const { origin, entry, base, remote } = parcel;
  if (remote) {
    // The branch moves first, so that a push which is tried again sends the same commit.
    const branch = await branchOf(parcel);
    if (await isInHistory(origin, branch.tip, commit)) {
      await advanceBranch(origin, branch, commit);
      entry.tip = commit;
    }
    await pushCommit(origin, commit, { remote, branch: entry.branch }, shift.session);
  } else await advanceBranch(origin, base, commit);
  entry.shipped = { at: now(), commit, remote };
  saveRun(shift.run);
  await offerBranch(shift, origin, entry);
}

export function runCourier(shift: Shift, choices: Choices): Courier {
  const courier: Courier = {
    async gather() {
      const parcels: Parcel[] = [];
      for (const entry of shift.run.record.repositories) {
        if (entry.shipped || !shift.terms.repositories.some(({ id }) => id === entry.id)) continue;
        const destination = await destinationOf(shift, entry, choices);
        parcels.push(await parcelOf(shift, destination, (await branchOf(destination)).tip));
      }
      return parcels;
    },
    async resolve(parcel, merge) {
      if (choices.dryRun) return "A resolver would be sent";
      const resolution = await resolveConflict(shift, parcel, merge);
      if ("failure" in resolution) return `No resolver could settle it: ${resolution.failure}`;
      return parcelOf(shift, parcel, resolution.commit);
    },
    handOver: (parcel, commit) => handOver(shift, parcel, commit),
  };
  return choices.noResolver ? { ...courier, resolve: undefined } : courier;
}
