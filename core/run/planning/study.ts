/** Where a planner reads: throwaway worktrees side by side, so that nothing it does lands in a checkout. */
import fs from "node:fs";
import path from "node:path";
import type { Session } from "../../base/session.js";
import { freeName } from "../../base/words.js";
import { type Checkout, gitFoldersOf } from "../../git/checkout.js";
import { literalLines } from "../../git/literal.js";
import { addWorktree, checkoutAt } from "../../git/worktrees.js";
import { agentAllowance, clearDesk } from "../desk.js";
import { noteReady, noteStart } from "../keep.js";
import type { Shift } from "../shift.js";
import { findRepo, ITSELF, projectAt, type Site } from "../site.js";

export interface Study {
  readonly cwd: string;
  /** From `cwd`, by repository. */
  readonly folders: ReadonlyMap<string, string>;
}

interface Copy {
  readonly id: string;
  readonly origin: Checkout;
  readonly worktree: Checkout;
  readonly branch?: string;
}

/** A listed repository that is not cloned is left out: it is an error only if the plan comes to need it. */
function copiesOf({ home, repositories }: Site, folder: string): Copy[] {
  const copies = new Map<string, Copy>();
  const names = new Set<string>();
  for (const repository of repositories) {
    const origin = (repositories.length === 1 ? projectAt : findRepo)(home, repository)?.checkout;
    if (!origin || copies.has(gitFoldersOf(origin).common)) continue;
    const name = freeName(path.basename(origin.top), (other) => names.has(other));
    names.add(name);
    const worktree = checkoutAt(origin, path.join(folder, name));
    copies.set(gitFoldersOf(origin).common, { id: repository.id, origin, worktree, branch: repository.mainBranch });
  }
  return [...copies.values()];
}

export async function inStudy<T>(
  site: Site,
  { furnish, onProgress }: Pick<Shift, "furnish"> & Pick<Session, "onProgress">,
  work: (study: Study) => Promise<T>,
): Promise<T> {
  fs.mkdirSync(site.home.desks, { recursive: true });
  const folder = fs.mkdtempSync(path.join(site.home.desks, "planner."));
  const made: Copy[] = [];
  try {
    for (const copy of copiesOf(site, folder)) {
      const { origin, worktree, branch = "HEAD" } = copy;
      const [commit] = await literalLines(origin, ["rev-parse", "--verify", "--end-of-options", branch]);
      if (commit === undefined) continue;
      made.push(copy);
      noteStart(await addWorktree(origin, worktree.top, commit), commit);
      await furnish(origin.folder, worktree.folder);
      noteReady(worktree);
    }
    const itself = site.repositories.length === 1 ? made.find(({ id }) => id === ITSELF) : undefined;
    const cwd = itself?.worktree.folder ?? folder;
    return await work({
      cwd,
      folders: new Map(made.map(({ id, worktree }) => [id, path.relative(cwd, worktree.folder)])),
    });
  } finally {
    const notes = await clearDesk({ folder, seats: made }, { ...agentAllowance(folder), keepAs: "planner" });
    for (const message of notes) onProgress?.({ kind: "step", message });
  }
}
