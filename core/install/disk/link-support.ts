import fs from "node:fs";
import { errnoOf } from "../../base/error.js";
import { readIfPresent } from "../../base/files.js";
import { leaseName } from "../../base/lease.js";
import type { Lock } from "../../formats/lock/lock.js";
import { checksOutLinks, gitFoldersOf } from "../../sources/git/checkout.js";
import type { Disk } from "./inspect.js";
import { COPIES_MARKER, PROJECT_MUTEX_FOLDER } from "./layout.js";
import type { Project } from "./project.js";
import { type LinkSupport, outputsOf } from "./wanted-outputs.js";

const REFUSALS: readonly (string | undefined)[] = ["EPERM", "ENOSYS", "ENOTSUP", "EOPNOTSUPP"];

/** What an earlier run found out. */
export function knownLinkSupport(disk: Disk): LinkSupport {
  return disk.at(COPIES_MARKER).kind === "file" ? "copies" : "links";
}

export function systemRefusesLinks(folder: string): boolean {
  // The probe is named like a lease, so that the next run clears it from the mutex folder if this one is killed.
  const probe = `${folder}/${leaseName()}`;
  try {
    fs.symlinkSync(".", probe, "file");
    fs.unlinkSync(probe);
    return false;
  } catch (error) {
    return REFUSALS.includes(errnoOf(error));
  }
}

/** Asks the system and git, if this lock calls for a link that is not there. A dry run may not even try one. */
export async function findLinkSupport(
  { root, checkout }: Project,
  disk: Disk,
  lock: Lock,
  dryRun = false,
): Promise<LinkSupport> {
  const unlinked = outputsOf(lock, "links").filter(
    ({ kind, path }) => kind === "link" && disk.at(path, kind).kind !== kind,
  );
  if (unlinked.length === 0) return "links";
  if (knownLinkSupport(disk) === "copies" || (!dryRun && systemRefusesLinks(`${root}/${PROJECT_MUTEX_FOLDER}`))) {
    return "copies";
  }
  // Git notes in the repository's own config when it cannot make links, and has left files in their place otherwise.
  const mayLack = (config: string): boolean =>
    /symlinks/i.test(readIfPresent(config) ?? "") || unlinked.some(({ path }) => disk.at(path).kind === "file");
  const mustAsk = checkout && mayLack(`${gitFoldersOf(checkout).common}/config`);
  return !mustAsk || (await checksOutLinks(checkout)) ? "links" : "copies";
}
