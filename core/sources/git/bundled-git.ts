/** isomorphic-git, for machines without git. It speaks only HTTP(S), and cannot leave blobs out of a fetch. */
import fs from "node:fs";
import { Readable } from "node:stream";
import git, { type HttpClient } from "isomorphic-git";
import nodeHttp from "isomorphic-git/http/node";
import { ContextsError } from "../../base/error.js";
import { isWithin, joinPath } from "../../base/paths.js";
import {
  type Blobs,
  credentialsOf,
  type GitBackend,
  isHttp,
  LINK_MODE,
  type Remote,
  SHA256_LENGTH,
  stallSeconds,
  type TreeFile,
  toListing,
} from "./backend.js";
import { isRemoteUnreachable, unreachable } from "./failure.js";

const http: HttpClient = {
  async request(request) {
    // By default the client gives up after 5 idle seconds, while a server may still be counting objects.
    const seconds = stallSeconds();
    const response = await nodeHttp.request({ ...request, fetchOptions: { timeout: seconds * 1000 } });
    // isomorphic-git takes an error in the middle of a body for its end, so the body is read here.
    const chunks: Uint8Array[] = [];
    let lastByte = Date.now();
    try {
      for await (const chunk of response.body ?? []) {
        chunks.push(chunk);
        lastByte = Date.now();
      }
    } catch (cause) {
      // The client reports its own timeout as a broken connection. Its timer may fire a little early.
      if (Date.now() - lastByte < seconds * 900) throw cause;
      throw new Error(`timed out: the server sent nothing for ${seconds} seconds`, { cause });
    }
    return { ...response, body: Readable.from(chunks).iterator() };
  },
};

export const bundledGit: GitBackend = {
  async listRefs(_dir, remote) {
    const refs = await callRemote(remote, (server) =>
      git.listServerRefs({ ...server, protocolVersion: 1, symrefs: true, peelTags: true }),
    );
    const advertised = refs.map(({ ref, oid, peeled }) => [ref, peeled ?? oid] as const);
    return toListing(advertised, refs.find(({ ref }) => ref === "HEAD")?.target);
  },

  async fetchCommit(gitdir, remote, commit) {
    if (commit.length === SHA256_LENGTH) {
      throw needsGit(remote, "it uses SHA-256, and git is not installed", "install git");
    }
    // A refused commit may look like success or like any failure. If the remote is at fault, the second fetch says so.
    const hasCommit = await fetch(gitdir, remote, { ref: commit, singleBranch: true, depth: 1 })
      .then(() => git.readCommit({ fs, gitdir, oid: commit }))
      .catch((error: Error) => {
        if (isRemoteUnreachable(error.message)) throw error;
      });
    if (!hasCommit) await fetchHistory(gitdir, remote);
  },

  async fetchBlobs() {},

  async findCommit(gitdir, remote, prefix) {
    await fetchHistory(gitdir, remote);
    const repository = { fs, gitdir, cache: {} };
    return git
      .expandOid({ ...repository, oid: prefix })
      .then(async (oid) => (await git.readCommit({ ...repository, oid })).oid)
      .catch(() => undefined);
  },

  listFiles(gitdir, commit, folder) {
    const cache = {};
    async function list(oid: string, parent: string): Promise<TreeFile[]> {
      const files: TreeFile[][] = [];
      for (const entry of (await git.readTree({ fs, gitdir, cache, oid })).tree) {
        const path = joinPath(parent, entry.path);
        if (entry.type === "tree" && (isWithin(folder, path) || isWithin(path, folder))) {
          files.push(await list(entry.oid, path));
        } else if (entry.type === "blob" && isWithin(folder, parent)) {
          files.push([{ path, id: entry.oid, isLink: entry.mode === LINK_MODE }]);
        }
      }
      return files.flat();
    }
    return list(commit, ".").catch(() => undefined);
  },

  async readBlobs(gitdir, files, largest) {
    const cache = {};
    const blobs: Blobs = new Map();
    for (const { id } of files) {
      const found = await git.readBlob({ fs, gitdir, cache, oid: id }).catch(() => undefined);
      if (found) blobs.set(id, found.blob.length > largest ? found.blob.length : Buffer.from(found.blob));
    }
    return blobs;
  },
};

function fetchHistory(gitdir: string, remote: Remote): Promise<void> {
  return fetch(gitdir, remote, { ref: "HEAD", tags: true });
}

async function fetch(gitdir: string, remote: Remote, wanted: Partial<Parameters<typeof git.fetch>[0]>): Promise<void> {
  await git.setConfig({ fs, gitdir, path: "remote.origin.fetch", value: "+refs/heads/*:refs/remotes/origin/*" });
  await callRemote(remote, (server) => git.fetch({ ...server, fs, gitdir, remote: "origin", ...wanted }));
}

function needsGit({ url }: Remote, cause: string, hint: string): ContextsError {
  return new ContextsError("unreachable", `cannot reach \`${url}\`: ${cause}`, { hint });
}

type Server = Pick<Parameters<typeof git.listServerRefs>[0], "http" | "url" | "onAuth">;

async function callRemote<T>(remote: Remote, request: (server: Server) => Promise<T>): Promise<T> {
  if (!isHttp(remote)) throw needsGit(remote, "git is not installed", "install git, or use an `https://` URL");
  try {
    return await request({ http, url: remote.url, onAuth: () => credentialsOf(remote) });
  } catch (error) {
    if (error instanceof ContextsError) throw error;
    throw unreachable(remote, error instanceof Error ? error.message : String(error));
  }
}
