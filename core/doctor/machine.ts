/** What a run needs of the machine: git, links and the store. */
import fs from "node:fs";
import type { Finding } from "../../schema/generated/output.js";
import { ContextsError, errnoOf } from "../base/error.js";
import { upwardsFrom } from "../base/paths.js";
import { count } from "../base/words.js";
import { inspect } from "../install/disk/inspect.js";
import { knownLinkSupport, systemRefusesLinks } from "../install/disk/link-support.js";
import type { Project } from "../install/disk/project.js";
import { checksOutLinks } from "../sources/git/checkout.js";
import { git } from "../sources/git/command.js";
import { listEntries } from "../sources/store/entries.js";
import { damageFindings, isPinned } from "../sources/store/maintenance.js";
import { storePath } from "../sources/store/store.js";
import { type CheckOutcome, findingsOfError } from "./run-check.js";

/** The first git that takes settings from `GIT_CONFIG_COUNT`, which is how a fetch learns its remote. */
const OLDEST_GIT = "2.31";

function advice(severity: Finding["severity"], code: string, message: string, hint: string): Finding[] {
  return [{ code, severity, message, hint }];
}

export async function checkGit({ checkout }: Project): Promise<CheckOutcome> {
  const hint = `install git ${OLDEST_GIT} or newer`;
  const output = await git(".", ["--version"]).tryOutput();
  if (!output) {
    const message = "without git, only HTTP(S) sources can be fetched, and no SSH key or credential helper is used";
    return { summary: "not installed", findings: advice("warning", "no-git", message, hint) };
  }
  const summary = /^git version (\d+(?:\.\d+)+)/.exec(output.stdout.toString())?.[1];
  if (!summary) throw new ContextsError("unexpected", `\`git --version\` failed: ${output.stderr.trim()}`, { hint });
  if (summary.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0) {
    return { summary, findings: advice("error", "old-git", `git ${summary} is too old to fetch sources with`, hint) };
  }
  try {
    if (checkout) await git(checkout.folder, ["rev-parse", "--git-dir"]).text();
    return { summary };
  } catch (thrown) {
    return { summary, findings: findingsOfError(thrown, "error") };
  }
}

export type LinkObstacle = "system" | "git" | undefined;

/** A dry run may not try a link, so it takes the system's consent for granted. */
export async function findLinkObstacle({ root, checkout }: Project, dryRun = false): Promise<LinkObstacle> {
  if (!(await checksOutLinks(checkout))) return "git";
  return !dryRun && systemRefusesLinks(root) ? "system" : undefined;
}

export async function checkLinks(project: Project, dryRun: boolean | undefined): Promise<CheckOutcome> {
  const obstacle = await findLinkObstacle(project, dryRun);
  const holdsCopies = knownLinkSupport(inspect(project.root)) === "copies";
  if (!obstacle) {
    const message = "links work here now, but this checkout still holds copies";
    const hint = "switch to links with `contexts doctor --fix`";
    return { summary: "supported", findings: holdsCopies ? advice("warning", "copies", message, hint) : [] };
  }
  if (obstacle === "system") {
    const forGit = project.checkout ? ", or tell git with `git config core.symlinks false`" : "";
    const hint = `allow them (on Windows, turn on Developer Mode)${forGit}`;
    const message = "links cannot be made here, so `install` writes copies";
    return { summary: "refused by the system", findings: advice("warning", "no-links", message, hint) };
  }
  const hint = "if they block a `git pull`, run `contexts doctor --fix`; `mode: copy` spares a team that";
  const findings = holdsCopies ? advice("note", "stand-ins", "copies stand in for the links", hint) : [];
  return { summary: "off (`core.symlinks` is false)", findings };
}

function requireWritable(store: string): void {
  const nearest = [...upwardsFrom(store)].find((folder) => fs.existsSync(folder)) ?? store;
  try {
    // The trailing slash makes a file fail too.
    fs.accessSync(`${nearest}/`, fs.constants.W_OK | fs.constants.X_OK);
  } catch (cause) {
    throw new ContextsError("filesystem", `\`${nearest}\` is not a writable folder (${errnoOf(cause)})`, {
      hint: "fix that, or set `CONTEXTS_STORE` to another folder",
      cause,
    });
  }
}

/** Only this project's pins are read in full: the rest of the store may be large, and cannot harm it. */
export async function checkStore(lockText: string | undefined): Promise<CheckOutcome> {
  requireWritable(storePath());
  const commits = listEntries().filter(({ kind }) => kind === "commit");
  const pinned = commits.filter((entry) => isPinned(entry, lockText));
  return {
    summary: `${count(commits.length, "commit")} (${storePath()})`,
    findings: await damageFindings(pinned, "warning"),
  };
}
