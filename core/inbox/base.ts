/** The default branch, in a worktree of its own. All that the inbox obeys is read from there. */
import path from "node:path";
import { ContextsError } from "../base/error.js";
import { isFolder } from "../base/files.js";
import type { Session } from "../base/session.js";
import { findProject, type Project, readLockText, readManifest } from "../disk/project.js";
import type { Checkout } from "../git/checkout.js";
import { causeIn } from "../git/failure.js";
import { defaultBranch, requireCheckout } from "../git/history.js";
import { gitLine, literalLines } from "../git/literal.js";
import { contactRemote, urlOfRemote } from "../git/upstream.js";
import { addWorktree } from "../git/worktrees.js";
import { apiFor } from "../github/client.js";
import { repositoryAt } from "../github/repository.js";
import { worktreeTarget } from "../run/desk.js";
import type { Home } from "../run/home.js";
import { remove } from "../run/removal.js";
import { chooseRunner, type Runner } from "../run/runners/choose.js";
import { pinRunners } from "../run/scripts.js";
import { openSite, type Site } from "../run/site.js";
import type { Services } from "./office.js";
import { readSettings, type Settings } from "./settings.js";

export interface Base {
  readonly commit: string;
  readonly project: Project;
  readonly site: Site;
  readonly settings: Settings;
  readonly runner: Runner;
  /** The project's own repo on GitHub. */
  readonly slug?: string;
}

const FETCHED = "refs/contexts/inbox";

export const checkoutOf = ({ project }: Home): Checkout => requireCheckout(project.checkout, "the inbox");

/** No run's id starts with a dot. */
const topOf = (home: Home): string => path.join(home.desks, ".inbox", path.basename(checkoutOf(home).top));

async function remoteOf(checkout: Checkout): Promise<string | undefined> {
  const remotes = await literalLines(checkout, ["remote"]);
  if (remotes.length <= 1) return remotes[0];
  if (remotes.includes("origin")) return "origin";
  throw new ContextsError("missing-ref", "none of the remotes is `origin`, so the default branch is not known", {
    hint: "name the project's own with `git remote rename <name> origin`",
  });
}

/** Fetches a commit or a ref of the project's remote. None of the user's refs moves. */
export async function fetchCommit(home: Home, what: string, session: Session): Promise<string | undefined> {
  const checkout = checkoutOf(home);
  const remote = await remoteOf(checkout);
  if (!remote) return undefined;
  const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-prune", "--refmap="];
  const args = ["fetch", ...flags, "--", remote, `+${what}:${FETCHED}`];
  const { status, stderr } = await contactRemote(checkout, args, { ...session, interactive: false });
  if (status === 0) return gitLine(checkout, ["rev-parse", "--verify", `${FETCHED}^{commit}`]);
  throw new ContextsError("unreachable", `cannot fetch \`${what}\` from \`${remote}\`: ${causeIn(stderr)}`, {
    hint: `make sure that \`git fetch ${remote}\` works without asking anything`,
  });
}

/** A remote's `HEAD` is its default branch. */
async function defaultCommit(home: Home, session: Session): Promise<string> {
  const commit = (await fetchCommit(home, "HEAD", session)) ?? (await defaultBranch(checkoutOf(home)));
  if (commit) return gitLine(checkoutOf(home), ["rev-parse", "--verify", commit]);
  throw new ContextsError("missing-ref", "there is no default branch: no remote, `main` or `master`", {
    hint: "run the inbox in a clone of the project",
  });
}

async function slugOf(checkout: Checkout, { api }: Settings): Promise<string | undefined> {
  const remote = await remoteOf(checkout);
  const found = remote && repositoryAt(await urlOfRemote(checkout, remote));
  return found && apiFor(found.host, api) ? `${found.owner}/${found.repo}`.toLowerCase() : undefined;
}

/** No agent works there. */
export async function closeBase(home: Home): Promise<void> {
  await remove(worktreeTarget(checkoutOf(home), topOf(home)), { discard: "everything" });
}

async function baseAt(home: Home, commit: string, services: Services, session: Session): Promise<Base> {
  const checkout = await addWorktree(checkoutOf(home), topOf(home), commit);
  const project = findProject({ cwd: checkout.folder });
  const settings = readSettings((await readManifest(project)).manifest);
  if (readLockText(project) === undefined) {
    throw new ContextsError("no-lock", "the default branch has no `contexts.lock`, so agents would have no context", {
      hint: "commit what `contexts add` wrote, and get that onto the default branch",
    });
  }
  await services.furnish(home.project.root, project.root);
  const site = await openSite({ ...home, project }, session);
  const runner = chooseRunner(settings.runner ?? site.settings.runner, pinRunners(site).runners, process.env);
  return { commit, project, site, settings, runner, slug: await slugOf(checkout, settings) };
}

/** `known` is kept if the branch has not moved. */
export async function openBase(home: Home, services: Services, session: Session, known?: Base): Promise<Base> {
  const commit = await defaultCommit(home, session);
  if (commit === known?.commit && isFolder(known.project.root)) return known;
  await closeBase(home);
  return baseAt(home, commit, services, session).catch(async (error: unknown) => {
    await closeBase(home);
    throw error;
  });
}
