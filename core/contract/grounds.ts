import type { Session } from "../base/session.js";
import { inspect } from "../disk/inspect.js";
import { type Project, readHistoryText, readLockText, readManifest } from "../disk/project.js";
import { type Survey, survey } from "../disk/survey.js";
import type { Lock } from "../lock/lock.js";
import { type Library, libraryOf } from "../select/library.js";
import { type Charter, charterOf } from "./charter.js";
import { linksAt } from "./links.js";

/** What a project's contracts are derived from. */
export interface Grounds {
  readonly surveyed: Survey;
  readonly library: Library;
  readonly charter: Charter;
}

const NOTHING_INSTALLED: Lock = {
  settings: { commit: "files", linkAs: [], mode: "symlink" },
  sources: new Map(),
  targets: new Map(),
};

async function groundsOf(surveyed: Survey, session: Session): Promise<Grounds> {
  const { project, lock } = surveyed;
  const [library, { manifest }, links] = await Promise.all([
    libraryOf(surveyed, session),
    readManifest(project),
    project.checkout ? linksAt(project.checkout, "HEAD") : [],
  ]);
  const charter = charterOf(project.root, lock, library, manifest, readHistoryText(project));
  return { surveyed, library, charter: links.length > 0 ? { ...charter, links } : charter };
}

export async function openGrounds(project: Project, session: Session): Promise<Grounds> {
  return groundsOf(survey(project), session);
}

/** A project that has no lock has no zones, but it has its guards and the agents of its manifest. */
export function openAnyGrounds(project: Project, session: Session): Promise<Grounds> {
  return readLockText(project) === undefined
    ? groundsOf({ project, disk: inspect(project.root), lock: NOTHING_INSTALLED, lockText: "" }, session)
    : openGrounds(project, session);
}
