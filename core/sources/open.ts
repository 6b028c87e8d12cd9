/** From what a manifest says of a source to a pin, and from a pin to its files. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { ContextsError } from "../base/error.js";
import { memoize } from "../base/memoize.js";
import { joinPath, normalizePath, pathFault } from "../base/paths.js";
import { pooled, type Session } from "../base/session.js";
import { openFolder, subfolderOf } from "./folder.js";
import { findRef, isFullSha, mayBeSha, splitTreePath } from "./refs.js";
import { openRepository, type RemoteRepository } from "./repository.js";
import type { Snapshot } from "./snapshot.js";
import { parseLocation, withoutCredentials } from "./specifier.js";

export interface SourceAddress {
  readonly url: string;
  readonly path?: string;
  readonly ref?: string;
  readonly version?: string;
  /** The items that are wanted of it. */
  readonly only?: string[];
}

export interface Pin {
  /** Absent for a local folder. */
  readonly commit?: string;
  /** The branch or git tag that gave the commit. */
  readonly resolved?: string;
  /** The folder that a pasted tree URL names. */
  readonly root?: string;
}

/** Lists each repository's refs once and fetches each commit once, however many calls overlap. */
export interface SourceOpener {
  /** The newest commit of the ref, of the version range, or else of the default branch. */
  readonly pin: (address: SourceAddress) => Promise<Pin>;
  /** Uses no network for a commit that the store has. */
  readonly open: (address: SourceAddress, pin: Pin) => Promise<Snapshot>;
  /** Tells whether what follows `#` in a specifier is a ref or a version range. */
  readonly classify: (url: string, wanted: string) => Promise<{ ref?: string; version?: string }>;
  readonly repository: (url: string) => Promise<RemoteRepository>;
}

/** What git is given for a source's `url`. It may hold credentials. */
export function fetchUrlOf(projectRoot: string, url: string): string {
  const location = parseLocation(url);
  return location.kind === "git" ? location.fetchUrl : resolve(projectRoot, location.path);
}

/** The source's folder within its repository. */
export function sourceFolderOf({ path }: SourceAddress, { root }: Pin): string {
  return joinPath(checkedFolder(root), checkedFolder(path));
}

/** `checkUrl` sees each URL before anything is read from it, and throws to refuse it. */
export function createSourceOpener(
  projectRoot: string,
  session: Session,
  checkUrl?: (url: string) => Promise<void>,
): SourceOpener {
  const repositories = memoize((fetchUrl) =>
    pooled(session, `repository ${fetchUrl}`, () =>
      openRepository({ url: withoutCredentials(fetchUrl), fetchUrl, session }),
    ),
  );
  const folders = memoize((folder) => pooled(session, `folder ${folder}`, () => openFolder(folder)));

  const repositoryAt = (url: string): RemoteRepository => repositories(fetchUrlOf(projectRoot, url));

  /** The folder to read as it stands, unless the source is to be fetched with git. */
  function workingTreeOf({ url, ref, version }: SourceAddress): string | undefined {
    const location = parseLocation(url);
    if (location.kind === "git" || ref !== undefined || version !== undefined) return undefined;
    const folder = resolve(projectRoot, location.path);
    const isBare = ["HEAD", "objects", "refs"].every((name) => existsSync(join(folder, name)));
    return isBare ? undefined : folder;
  }

  async function pin(address: SourceAddress): Promise<Pin> {
    if (workingTreeOf(address)) return {};
    const location = parseLocation(address.url);
    const repository = repositoryAt(address.url);
    const treePath = location.kind === "git" && location.treePath;
    const pasted = treePath ? splitTreePath(await repository.refs(), treePath) : undefined;
    const found = await (address.version === undefined
      ? repository.resolveRef(address.ref ?? pasted?.ref ?? "HEAD")
      : repository.resolveRange(address.version));
    return pasted?.root ? { ...found, root: checkedFolder(pasted.root) } : found;
  }

  async function open(address: SourceAddress, { commit, root }: Pin): Promise<Snapshot> {
    const path = sourceFolderOf(address, { root });
    if (commit === undefined) {
      const workingTree = workingTreeOf(address);
      if (!workingTree) return open(address, await pin(address));
      const folder = await subfolderOf(workingTree, path);
      if (!folder) throw missingFolder(address, path);
      return folders(folder);
    }
    // The commit comes from a lock, and goes into a path and a command.
    if (!isFullSha(commit)) {
      throw new ContextsError("invalid-lock", `\`${commit}\` is not a full commit SHA`, {
        hint: "pin the source again with `contexts update`",
      });
    }
    const namesItems = address.only?.some((entry) => /^\w+:/.test(entry)) === true;
    const snapshot = await repositoryAt(address.url).snapshot(commit.toLowerCase(), path, namesItems || path !== ".");
    if (path !== "." && snapshot.paths.length === 0) throw missingFolder(address, path);
    return snapshot;
  }

  async function classify(url: string, wanted: string): ReturnType<SourceOpener["classify"]> {
    if (mayBeSha(wanted) || findRef(await repositoryAt(url).refs(), wanted)) return { ref: wanted };
    const { isRange } = await import("./versions.js");
    return isRange(wanted) ? { version: wanted } : { ref: wanted };
  }

  const checked = memoize(async (url) => checkUrl?.(url));
  return {
    pin: (address) => checked(address.url).then(() => pin(address)),
    open: (address, at) => checked(address.url).then(() => open(address, at)),
    classify: (url, wanted) => checked(url).then(() => classify(url, wanted)),
    repository: (url) => checked(url).then(() => repositoryAt(url)),
  };
}

function checkedFolder(written = "."): string {
  const path = normalizePath(written);
  const fault = pathFault(path);
  if (!fault) return path;
  throw new ContextsError("unsafe-path", `the source folder ${JSON.stringify(written)} ${fault}`, {
    hint: "name a folder inside the source",
  });
}

function missingFolder({ url }: SourceAddress, path: string): ContextsError {
  return new ContextsError("invalid-source", `\`${withoutCredentials(url)}\` has no folder \`${path}\``, {
    hint: "check its spelling and letter case, and that it exists at the ref in use",
  });
}
