/** What a person has changed, and may expect a run to use, but it does not. */
import path from "node:path";
import type { RunRepository } from "../../schema/generated/run.js";
import { ContextsError } from "../base/error.js";
import { sameData } from "../base/records.js";
import type { Session } from "../base/session.js";
import { quoteAll } from "../base/words.js";
import { WORKSPACE_FILE } from "../disk/project.js";
import { currentBranch } from "../git/branches.js";
import { pathsChangedSince } from "../git/history.js";
import { MANIFEST_NAMES } from "../manifest/manifest.js";
import { isQuestion, openNeeds } from "./engine/needs.js";
import type { Run } from "./records.js";
import { pinRunners } from "./scripts.js";
import { openSite, projectAt, type Repo, type Site } from "./site.js";
import type { Terms } from "./terms.js";

/** Approval reads these from the checkout, so the run has them whether or not they are committed. */
function sealedFiles({ home, record }: Run, { scripts }: Terms): string[] {
  const files = [...MANIFEST_NAMES, WORKSPACE_FILE, ...Object.keys(scripts), record.origin ?? []].flat();
  return files.map((file) => path.resolve(home.project.root, file));
}

/** A warning, if the checkout holds work that the run's branch will start without. */
export async function unseenWork(
  run: Run,
  terms: Terms,
  repository: Repo,
  { base, start }: RunRepository,
): Promise<string | undefined> {
  const { root, checkout } = projectAt(run.home, repository);
  const [current, changed] = await Promise.all([currentBranch(checkout), pathsChangedSince(checkout, start)]);
  const sealed = sealedFiles(run, terms);
  const edits = changed.filter((file) => !sealed.includes(path.resolve(root, file)));
  if (edits.length === 0) return undefined;
  const lead = `warning: workers start from \`${base}\`${terms.repositories.length > 1 ? ` in \`${repository.id}\`` : ""}`;
  return current === base
    ? `${lead}, without your uncommitted ${quoteAll(edits)}`
    : `${lead}, and not from what you have checked out`;
}

function differences(site: Site, terms: Terms): string[] {
  const keysOf = <T extends object>(sealed: T, current: T | undefined, keys: readonly string[]): string[] =>
    keys.filter((key) => !sameData(sealed[key as keyof T], current?.[key as keyof T]));
  const same = <T extends { id: string }>(all: readonly T[], { id }: T): T | undefined =>
    all.find((one) => one.id === id);
  return [
    ...keysOf(terms.settings, site.settings, Object.keys({ ...terms.settings, ...site.settings })),
    ...keysOf(terms.runners, pinRunners(site).runners, Object.keys(terms.runners)).map((name) => `runners.${name}`),
    ...terms.repositories.flatMap((one: Repo) => keysOf(one, same(site.repositories, one), ["mainBranch", "setup"])),
    ...terms.units.flatMap((one) => keysOf(one.agent, same(site.units, one)?.agent, ["allow", "checks"])),
  ];
}

/** A warning, if settings were edited after approval: usually to cure the very failure that is about to recur. */
export async function unseenSettings(run: Run, terms: Terms, session: Session): Promise<string | undefined> {
  let changed: Set<string>;
  try {
    changed = new Set(differences(await openSite(run.home, session), terms));
  } catch (error) {
    // An approved run needs nothing of the project's files, so it goes on while they are broken.
    if (error instanceof ContextsError) return undefined;
    throw error;
  }
  if (changed.size === 0) return undefined;
  const flag = openNeeds(run.record).some(isQuestion) ? " --plan" : "";
  return `warning: the run keeps ${quoteAll(changed)} as approved; take up your change with \`contexts approve ${run.record.id}${flag}\``;
}
