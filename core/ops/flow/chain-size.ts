/** How many bytes of instructions an agent gets in each folder: the installed text, and the own text beside it. */
import type { Finding } from "../../../schema/generated/output.js";
import { DEFAULT_LINK_NAMES } from "../../base/agent-files.js";
import { chainTo, joinPath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { inspect } from "../../disk/inspect.js";
import { instructionBlock } from "../../disk/instruction-block.js";
import type { Project } from "../../disk/project.js";
import { askGit, LIST_VISIBLE, splitPaths } from "../../git/checkout.js";
import type { Lock } from "../../lock/lock.js";
import { budgetFindings } from "../../resolve/budget.js";
import { withAllBelow } from "../../resolve/folders.js";
import { ownTextLookup } from "../../select/installation.js";
import {
  createOwnTextReader,
  isWhollyOurs,
  listInstructionNames,
  type OwnText,
  readInstructionFile,
  unlessDamaged,
} from "../../select/own-text.js";
import { asInstructionFile, otherPlacesOf } from "../../tools/instruction-names.js";

/** The names of the instruction files in each folder that has some. */
type NamesByFolder = ReadonlyMap<string, readonly string[]>;

/** A lock that is about to be written. */
export interface Incoming {
  readonly contents: ReadonlyMap<string, Buffer>;
  readonly replaced: readonly Lock[];
}

/** What git ignores is left out, as it differs from one clone to the next. */
async function findInstructionFiles({ root, checkout }: Project): Promise<NamesByFolder> {
  const listed = checkout && (await askGit(checkout, LIST_VISIBLE));
  if (listed === undefined) {
    return new Map(withAllBelow(inspect(root), ".").map((folder) => [folder, listInstructionNames(root, folder)]));
  }
  const found = new Map<string, string[]>();
  for (const path of splitPaths(listed)) {
    const file = asInstructionFile(path);
    if (file) append(found, file.folder, file.name);
  }
  return found;
}

function sizer(project: Project, lock: Lock, files: NamesByFolder, incoming?: Incoming): (folder: string) => number {
  const lookup = ownTextLookup(project.root, lock, incoming?.replaced);
  /** Our links lead to nothing that another name does not, and there can be thousands. */
  function namesIn(folder: string): string[] {
    const whole = lookup.installationIn(folder)?.whole ?? [];
    const names = [...(lock.targets.get(folder)?.linkAs ?? DEFAULT_LINK_NAMES), ...(files.get(folder) ?? [])];
    return names.filter((name) => !whole.includes(joinPath(folder, name)));
  }
  const ownTextsAt = createOwnTextReader({ ...lookup, namesIn });

  /** Of our block or our whole file, edits included. */
  function sizeOnDisk(folder: string, linkAs: readonly string[]): number {
    for (const name of new Set([...linkAs, ...linkAs.flatMap(otherPlacesOf), ...(files.get(folder) ?? [])])) {
      const file = readInstructionFile(project.root, joinPath(folder, name));
      if (!file) continue;
      const block = unlessDamaged(() => instructionBlock(file.real).read(file.text));
      if (block !== undefined || isWhollyOurs(lookup, file.real)) return Buffer.byteLength(block ?? file.text);
    }
    return 0;
  }

  return (folder) => {
    const target = lock.targets.get(folder);
    const installed = target ? (incoming?.contents.get(target.sha256)?.length ?? sizeOnDisk(folder, target.linkAs)) : 0;
    const add = (sum: number, own: OwnText): number => sum + (own.folder === folder ? Buffer.byteLength(own.text) : 0);
    return ownTextsAt(folder).reduce(add, installed);
  };
}

/** Gives what one folder adds to the chain. */
export async function folderSizes(project: Project, lock: Lock): Promise<(folder: string) => number> {
  return sizer(project, lock, await findInstructionFiles(project));
}

/** The chains that pass the budget, in a target or below one. For an `incoming` lock they are only warnings. */
export async function chainFindings(
  project: Project,
  lock: Lock,
  budget: number | undefined,
  incoming?: Incoming,
): Promise<Finding[]> {
  const files = await findInstructionFiles(project);
  const isTarget = (folder: string): boolean => lock.targets.has(folder);
  const below = [...files.keys()].filter((folder) => !isTarget(folder) && chainTo(folder).some(isTarget));
  const sizeOf = sizer(project, lock, files, incoming);
  return budgetFindings([...lock.targets.keys(), ...below], sizeOf, budget, incoming ? "warning" : "error");
}
