/** What a source's own `sources:` ask for, in terms that hold from the project. */

import path from "node:path";
import { type Problem, rejectProblems } from "../../base/error.js";
import { joinPath, normalizePath } from "../../base/paths.js";
import type { SourceRequest } from "../../formats/lock/lock.js";
import { repositoryOf } from "../../sources/identity.js";
import type { Pin, SourceAddress } from "../../sources/open.js";
import { fromProject, parseLocation, withoutCredentials } from "../../sources/specifier.js";
import { type Transport, transportOf } from "../../sources/url.js";
import { sourceRootOf } from "../disk/private-records.js";
import type { ManifestDraft } from "./manifest-draft.js";
import type { ResolvedSource } from "./source-loader.js";

export interface Requirement {
  /** What the source that asks calls it. */
  readonly name: string;
  /** As written, without credentials. */
  readonly asked: SourceRequest;
  /** A folder is relative to the project, and a pasted URL is taken apart. The `url` may hold credentials. */
  readonly address: SourceAddress;
}

/** A source must not turn the files or the programs of whoever installs it into context. */
const MAY_NAME: Readonly<Record<Transport, readonly Transport[]>> = {
  folder: ["folder", "file", "network", "helper"],
  file: ["file", "network"],
  network: ["network"],
  helper: ["network"],
};
const WORDS: Readonly<Record<Transport, string>> = {
  folder: "a local path",
  file: "a `file://` URL",
  helper: "a remote-helper transport",
  network: "a URL",
};

/** Why a source of this kind may not require that URL. */
export function requirementFault(dependent: Transport, name: string, url: string): string | undefined {
  const transport = transportOf(url);
  if (MAY_NAME[dependent].includes(transport)) return undefined;
  return `\`${name}\` is ${WORDS[transport]}, which a remote source may not name`;
}

/** One source, however many ask for it: a folder of a repository. */
export function sourceKey({ url, path: folder = "." }: SourceAddress, { root = "." }: Pin = {}): string {
  return path.posix.join(repositoryOf(url), root, folder);
}

/** Where the ref ends and the folder starts is known from the lock, or else from the repository's refs. */
async function unpasted({ loader, locks }: ManifestDraft, address: SourceAddress): Promise<SourceAddress> {
  const location = parseLocation(address.url);
  if (location.kind !== "git" || !location.treePath) return address;
  const { treePath, fetchUrl } = location;
  const known = locks.sides
    .flatMap(({ sources }) => [...sources.values()])
    .filter(({ request }) => repositoryOf(request.url) === repositoryOf(fetchUrl))
    .map(({ resolved, commit }) => resolved ?? commit)
    .find((ref) => `${treePath}/`.startsWith(`${ref}/`));
  const pasted: Pin = known
    ? { resolved: known, root: normalizePath(treePath.slice(known.length + 1) || ".") }
    : await loader.opener.pin({ url: address.url });
  const folder = joinPath(pasted.root ?? ".", address.path ?? ".");
  const ref = address.version ? undefined : (address.ref ?? pasted.resolved ?? pasted.commit);
  return { url: fetchUrl, path: folder === "." ? undefined : folder, ref, version: address.version };
}

export async function requirementsOf(
  draft: ManifestDraft,
  { request, offer, manifestFile }: ResolvedSource,
): Promise<Requirement[]> {
  const root = sourceRootOf(draft.project);
  const entries = Object.entries(offer.sources ?? {});
  const problems = entries.flatMap(([name, { url }]): Problem[] => {
    const message = requirementFault(transportOf(request.url), name, url);
    const hint = "its owners must write `owner/repo`, or an HTTPS or SSH URL";
    return message ? [{ file: manifestFile, line: offer.lines?.[name]?.url, message, hint }] : [];
  });
  rejectProblems("invalid-source", problems);
  const requirements = entries.map(async ([name, written]): Promise<Requirement> => {
    const location = parseLocation(written.url);
    const url =
      location.kind === "folder"
        ? fromProject(root, path.resolve(root, repositoryOf(request.url), request.path ?? ".", location.path))
        : written.url;
    const address = await unpasted(draft, { url, path: written.path, ref: written.ref, version: written.version });
    return { name, asked: { ...written, url: withoutCredentials(written.url) }, address };
  });
  return Promise.all(requirements);
}
