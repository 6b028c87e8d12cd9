/**
 * Pushes a proposal to its source, and opens a pull request. The commit is made in a scratch repository with a
 * fetch of its own: the store's entries are shared, and may lack blobs that a push has to send.
 */
import type { Proposal } from "../../../schema/generated/output/propose.js";
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import type { LockedSource } from "../../formats/lock/lock.js";
import { readManifest } from "../../install/disk/project.js";
import type { RefListing, Remote } from "../../sources/git/backend.js";
import { GitNotInstalled } from "../../sources/git/command.js";
import { commitTree, writeTree } from "../../sources/git/commit.js";
import { pushBranch } from "../../sources/git/push.js";
import { systemGit } from "../../sources/git/system-git.js";
import { treeAt } from "../../sources/git/trees.js";
import { apiFor, clientFor } from "../../sources/github/client.js";
import { openPullRequest } from "../../sources/github/pull-request.js";
import { compareUrl, repositoryAt } from "../../sources/github/repository.js";
import { fetchUrlOf } from "../../sources/open.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { inScratchRepository } from "../../sources/store/stored-commit.js";
import type { TraceContext } from "./context.js";
import { messageFor, type ProposalMessage } from "./message.js";
import type { ProposalDraft } from "./proposal.js";

interface SentProposal {
  readonly proposal: Proposal;
  readonly findings: readonly Finding[];
}

interface Pushed {
  readonly branch: string;
  readonly commit: string;
  readonly refs: RefListing;
}

const INSTEAD = "your edit is kept; `contexts propose --patch` writes it as a patch, to send another way";

/** Only the manifest may hold credentials. */
async function remoteOf({ state, session }: TraceContext, name: string, { request }: LockedSource): Promise<Remote> {
  const written = getOwn((await readManifest(state.project)).manifest?.sources, name)?.url;
  const url = written && withoutCredentials(written) === request.url ? written : request.url;
  const fetchUrl = fetchUrlOf(state.project.root, url);
  return { url: withoutCredentials(fetchUrl), fetchUrl, session };
}

function push(
  remote: Remote,
  cwd: string,
  { proposal, files, executables }: ProposalDraft,
  message: string,
): Promise<Pushed> {
  const parent = proposal.base as string;
  return inScratchRepository(parent, async (dir) => {
    const refs = await systemGit.listRefs(dir, remote);
    await systemGit.fetchCommit(dir, remote, parent, "all");
    const tree = await writeTree(dir, parent, files, executables);
    for (let attempt = 1; ; attempt++) {
      const branch = `${proposal.branch}${attempt === 1 ? "" : `-${attempt}`}`;
      const tip = getOwn(refs.commits, `refs/heads/${branch}`);
      if (!tip) {
        const commit = await commitTree(dir, { tree, parents: [parent], message, cwd });
        await pushBranch(dir, remote, { commit, branch, hint: INSTEAD });
        return { branch, commit, refs };
      }
      // The edit is about to leave the project, so an earlier branch counts only while it still holds it.
      await systemGit.fetchCommit(dir, remote, tip, "none");
      if ((await treeAt({ gitDir: dir }, tip)) === tree) return { branch, commit: tip, refs };
    }
  });
}

/** The branch that the project follows; for a git tag or a commit, the default one. */
function baseOf({ resolved }: LockedSource, { commits, head }: RefListing): string | undefined {
  const followed = resolved?.replace(/^refs\/heads\//, "");
  return followed && getOwn(commits, `refs/heads/${followed}`) ? followed : head?.replace(/^refs\/heads\//, "");
}

async function requestReview(url: string, proposal: Proposal, { title, body }: ProposalMessage): Promise<SentProposal> {
  const [repository, head, base] = [repositoryAt(url), proposal.branch as string, proposal.into];
  if (!repository || !base || !(repository.host === "github.com" || apiFor(repository.host))) {
    return { proposal, findings: [] };
  }
  const byHand = { ...proposal, compareUrl: compareUrl(repository, base, head) };
  const client = clientFor(repository);
  try {
    const pullRequest = client && (await openPullRequest(client, repository, { title, body, head, base }));
    return { proposal: { ...byHand, pullRequest }, findings: [] };
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    // The text is safe on its branch, so the run goes on.
    const { message, hint } = error;
    return { proposal: byHand, findings: [{ code: "no-pull-request", severity: "warning", message, hint }] };
  }
}

export async function sendProposal(context: TraceContext, drafted: ProposalDraft, why?: string): Promise<SentProposal> {
  const { state, session } = context;
  const { project, lock } = state;
  const { proposal } = drafted;
  const source = lock.sources.get(proposal.source) as LockedSource;
  const remote = await remoteOf(context, proposal.source, source);
  if (session.offline) {
    throw new ContextsError("unreachable", `cannot push to \`${remote.url}\` offline`, { hint: INSTEAD });
  }
  const message = await messageFor(proposal, project.checkout, why);
  session.onProgress?.({ kind: "fetching", url: remote.url });
  const { branch, commit, refs } = await push(remote, project.root, drafted, message.commit).catch((error: unknown) => {
    throw error instanceof GitNotInstalled
      ? new ContextsError("unreachable", "pushing needs git, which is not installed", { hint: INSTEAD })
      : error;
  });
  return requestReview(remote.url, { ...proposal, branch, commit, into: baseOf(source, refs) }, message);
}
