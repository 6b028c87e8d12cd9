/** How many bytes of instructions an agent gets in each folder: the installed text, and the own text beside it. */
import type { Finding } from "../../../schema/generated/output.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { chainTo, joinPath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { contentIn } from "../../disk/found.js";
import { inspect } from "../../disk/inspect.js";
import { HOME } from "../../disk/layout.js";
import { holderOf } from "../../disk/outputs.js";
import type { Project } from "../../disk/project.js";
import { askGit, LIST_VISIBLE, splitPaths } from "../../git/checkout.js";
import type { Lock } from "../../lock/lock.js";
import { budgetFindings } from "../../resolve/budget.js";
import { withAllBelow } from "../../resolve/folders.js";
import { ownTextLookup, wholePaths } from "../../select/installation.js";
import { createOwnTextReader, listInstructionNames, readInstructionFile } from "../../select/own-text.js";
import { asInstructionFile } from "../../tools/instruction-names.js";

/** The names of the instruction files in each folder that has some. */
type NamesByFolder = ReadonlyMap<string, readonly string[]>;

/** A lock that is about to be written. */
export interface Incoming {
  readonly contents: ReadonlyMap<string, Buffer>;
  readonly replaced: readonly Lock[];
  /** From `listVisible`, which was started early so that git worked while the lock was resolved. */
  readonly listed: string | undefined;
}

interface Sizes {
  /** The folders that have an instruction file which is not wholly ours. */
  readonly folders: readonly string[];
  /** What one folder adds to the chain. */
  readonly sizeOf: (folder: string) => number;
}

/** Git's list of the project's files, if it can give one. What it ignores differs from one clone to the next. */
export async function listVisible({ checkout }: Project): Promise<string | undefined> {
  return checkout && askGit(checkout, [...LIST_VISIBLE, "--", `:!${HOME}`]).catch(() => undefined);
}

function findInstructionFiles(root: string, listed: string | undefined, whole: ReadonlySet<string>): NamesByFolder {
  const listIn = (folder: string): string[] => listInstructionNames(root, folder).map((name) => joinPath(folder, name));
  const found = new Map<string, string[]>();
  for (const path of listed === undefined
    ? withAllBelow({ disk: inspect(root) }, ".").flatMap(listIn)
    : splitPaths(listed)) {
    const file = whole.has(path) ? undefined : asInstructionFile(path);
    if (file) append(found, file.folder, file.name);
  }
  return found;
}

export async function measureFolders(project: Project, lock: Lock, incoming?: Incoming): Promise<Sizes> {
  const whole = wholePaths([lock, ...(incoming?.replaced ?? [])]);
  const files = findInstructionFiles(project.root, incoming ? incoming.listed : await listVisible(project), whole);
  const lookup = ownTextLookup(project.root, lock, whole);

  /** Our own links are passed over: they lead to nothing that another name does not, and there can be thousands. */
  function namesIn(folder: string): string[] {
    const usual = lock.targets.get(folder)?.linkAs ?? DEFAULT_LINK_NAMES;
    return [...usual.filter((name) => !whole.has(joinPath(folder, name))), ...(files.get(folder) ?? [])];
  }
  const ownTextsAt = createOwnTextReader({ ...lookup, namesIn });

  /** Of our block or our whole file, edits included. */
  function sizeOnDisk(target: string): number {
    const holder = holderOf(lock, target);
    const file = readInstructionFile(project.root, holder.path);
    return Buffer.byteLength((file && contentIn(holder, file.text)) ?? "");
  }

  function sizeOf(folder: string): number {
    const target = lock.targets.get(folder);
    const installed = target ? (incoming?.contents.get(target.sha256)?.length ?? sizeOnDisk(folder)) : 0;
    if (namesIn(folder).length === 0) return installed;
    const own = ownTextsAt(folder).filter((text) => text.folder === folder);
    return own.reduce((sum, { text }) => sum + Buffer.byteLength(text), installed);
  }
  return { folders: [...files.keys()], sizeOf };
}

/** The chains that pass the budget, in a target or below one. For an `incoming` lock they are only warnings. */
export async function chainFindings(
  project: Project,
  lock: Lock,
  budget: number | undefined,
  incoming?: Incoming,
): Promise<Finding[]> {
  const { folders, sizeOf } = await measureFolders(project, lock, incoming);
  const isTarget = (folder: string): boolean => lock.targets.has(folder);
  const below = folders.filter((folder) => !isTarget(folder) && chainTo(folder).some(isTarget));
  return budgetFindings([...lock.targets.keys(), ...below], sizeOf, budget, incoming ? "warning" : "error");
}
