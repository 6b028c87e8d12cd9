/** Whether a pinned commit is in its repository's history, and who has signed it. These checks need the user's git. */
import { join } from "node:path";
import { ContextsError } from "../base/error.js";
import type { RefListing, Remote } from "./git/backend.js";
import { GitNotInstalled, git } from "./git/command.js";
import { unreachable } from "./git/failure.js";
import { REMOTE_NAME, runRemoteGit } from "./git/run-remote.js";
import { readObject, signatureFault } from "./git/signatures.js";
import { systemGit } from "./git/system-git.js";
import type { RemoteRepository } from "./repository.js";
import { commitsFolder, readMemo, writeMemo } from "./store/store.js";
import { inScratchRepository, requireNetwork } from "./store/stored-commit.js";

function withGit<T>(commit: string, use: (dir: string) => Promise<T>): Promise<T> {
  return inScratchRepository(commit, use).catch((error: unknown) => {
    if (!(error instanceof GitNotInstalled)) throw error;
    throw new ContextsError("unreachable", "signatures and history cannot be checked without git", {
      hint: "install git",
    });
  });
}

/** The refs as the store last saw them if they have this commit at `ref`, which spares `install` the network. */
export async function refsFor({ remote, refs }: RemoteRepository, ref: string, commit: string): Promise<RefListing> {
  const cached = readMemo<RefListing>("refs", remote.url)?.value;
  return cached?.commits[ref] === commit ? cached : refs();
}

/** A host may serve any commit of any fork by its SHA, so that a commit can be fetched says nothing of whose it is. */
export function isAncestor({ remote }: RemoteRepository, commit: string, tip: string): Promise<boolean> {
  requireNetwork(remote, "the history");
  return withGit(commit, async (dir) => {
    await systemGit.findCommit(dir, remote, commit);
    return (await git({ gitDir: dir }, ["merge-base", "--is-ancestor", commit, tip]).output()).status === 0;
  });
}

export function commitSignatureFault(
  { remote }: RemoteRepository,
  commit: string,
  signers?: readonly string[],
): Promise<string | undefined> {
  return withGit(commit, async (dir) => {
    let body = await readObject(join(commitsFolder(remote.url), commit), "commit", commit);
    if (!body) {
      requireNetwork(remote, `commit ${commit.slice(0, 12)}`);
      await systemGit.fetchCommit(dir, remote, commit, "none");
      body = await readObject(dir, "commit", commit);
    }
    return body ? signatureFault(dir, "commit", body, signers) : "does not exist";
  });
}

/** `undefined` for a lightweight tag. The name is the repository's choice, so it stays out of paths and refspecs. */
async function fetchTagObject(dir: string, remote: Remote, tag: string): Promise<Buffer | undefined> {
  requireNetwork(remote, `the git tag \`${tag}\``);
  const { status, stdout, stderr } = await runRemoteGit(dir, remote, { args: ["ls-remote", "--tags", REMOTE_NAME] });
  if (status !== 0) throw unreachable(remote, stderr);
  const id = [...stdout.toString().matchAll(/^([\da-f]+)\trefs\/tags\/(.+)$/gm)].find((entry) => entry[2] === tag)?.[1];
  if (!id) return undefined;
  await systemGit.fetchCommit(dir, remote, id, "none");
  return readObject(dir, "tag", id);
}

export function tagSignatureFault(
  { remote }: RemoteRepository,
  { tag, commit }: { readonly tag: string; readonly commit: string },
  signers: readonly string[] | undefined,
): Promise<string | undefined> {
  return withGit(commit, async (dir) => {
    const faultOf = async (body: Buffer | undefined): Promise<string | undefined> => {
      if (!body) return "is not signed";
      // Anyone who can push can give a signed tag another name, and so pass an old release off as a new one.
      const isThisTag = body.toString().startsWith(`object ${commit}\ntype commit\ntag ${tag}\n`);
      return isThisTag ? signatureFault(dir, "tag", body, signers) : "was made for another name or commit";
    };
    const key = `${remote.url} ${tag} ${commit}`;
    const cached = readMemo<string>("tags", key)?.value;
    if (cached && !(await faultOf(Buffer.from(cached, "base64")))) return undefined;
    const body = await fetchTagObject(dir, remote, tag);
    if (body) writeMemo("tags", key, body.toString("base64"));
    return faultOf(body);
  });
}
