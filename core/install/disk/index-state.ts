/** What git's index says about paths that the working tree does not show as they will be committed. */
import { statOf } from "../../base/files.js";
import { chainTo, parentOf } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { git, splitPaths } from "../../sources/git/command.js";
import { hasPlainIndex } from "../../sources/git/index-file.js";
import type { Disk } from "./inspect.js";
import { CONTEXTS_FOLDER } from "./layout.js";
import type { Output } from "./output.js";
import type { Project } from "./project.js";

export interface IndexState {
  readonly unmerged: ReadonlySet<string>;
  /** Files whose changes git overlooks, each with the flag that makes it so. Links are left out. */
  readonly overlooked: ReadonlyMap<string, "skip-worktree" | "assume-unchanged">;
  /** The files that a sparse checkout leaves out. */
  readonly skipped: ReadonlySet<string>;
  /** The folders that hold those files. */
  readonly sparse: ReadonlySet<string>;
}

const PLAIN: IndexState = { unmerged: new Set(), overlooked: new Map(), skipped: new Set(), sparse: new Set() };

async function readIndexState(checkout: Checkout | undefined): Promise<IndexState> {
  if (!checkout || hasPlainIndex(checkout)) return PLAIN;

  const isSparse = statOf(`${gitFoldersOf(checkout).own}/info/sparse-checkout`) !== undefined;
  const state = {
    unmerged: new Set<string>(),
    overlooked: new Map(),
    skipped: new Set<string>(),
    sparse: new Set<string>(),
  };
  for (const entry of splitPaths((await git(checkout.folder, ["ls-files", "-z", "-v", "--stage"]).tryText()) ?? "")) {
    const [tag = "H"] = entry;
    if (tag === "H") continue;
    const tab = entry.indexOf("\t");
    const [path, isSkipped] = [entry.slice(tab + 1), tag.toUpperCase() === "S"];
    if (entry[tab - 1] !== "0") state.unmerged.add(path);
    else if (!entry.startsWith("120000", 2)) {
      state.overlooked.set(path, isSkipped ? "skip-worktree" : "assume-unchanged");
    }
    if (!isSparse || !isSkipped) continue;
    state.skipped.add(path);
    if (!state.sparse.has(parentOf(path))) for (const above of chainTo(parentOf(path))) state.sparse.add(above);
  }
  return state;
}

const states = new WeakMap<Disk, Promise<IndexState>>();

/** The index is read once for each `Disk`. */
export function indexStateOf({ checkout }: Project, disk: Disk): Promise<IndexState> {
  return getOrAdd(states, disk, () => readIndexState(checkout));
}

/** Whether a file or folder is absent only because a sparse checkout leaves it, or a folder above it, out. */
export function isNotCheckedOut({ skipped, sparse }: IndexState, disk: Disk, path: string): boolean {
  if (sparse.size === 0 || disk.at(path).kind !== "absent") return false;
  return skipped.has(path) || chainTo(path).some((above) => sparse.has(above) && disk.folder(above) === "absent");
}

/** An output outside a sparse checkout is not written, unless it is under `.contexts/` and text that is here needs it. */
export function isLeftToGit(index: IndexState, disk: Disk, { path, role }: Output): boolean {
  return isNotCheckedOut(index, disk, path) && (role === "setting" || !path.startsWith(`${CONTEXTS_FOLDER}/`));
}
