/** Turns the argument of `add` into an entry of the manifest: a new one, or the one that is there for the same source. */

import { ContextsError } from "../../base/error.js";
import { joinPath } from "../../base/paths.js";
import { getOwn } from "../../base/records.js";
import { sourceEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import { freeSourceName, sourceNameFault } from "../../formats/manifest/names.js";
import { canonicalUrl, repositoryOf } from "../../sources/identity.js";
import type { SourceAddress } from "../../sources/open.js";
import { defaultName, parseLocation, splitSpecifier, withoutCredentials } from "../../sources/specifier.js";
import { transportOf } from "../../sources/url.js";
import { readPrivateLock } from "../disk/private-project.js";
import { sourceRootOf } from "../disk/private-records.js";
import { inheritedSources, type ManifestDraft } from "./manifest-draft.js";
import { sourceKey } from "./requirements.js";

export interface IdentifiedSource {
  readonly name: string;
  readonly isNew: boolean;
  /** With any credentials. */
  readonly fetchUrl: string;
  readonly edits: readonly ManifestEdit[];
}

interface Typed {
  readonly source: string;
  readonly name?: string;
  readonly path?: string;
}

async function addressOf({ project, loader }: ManifestDraft, { source, path = "." }: Typed): Promise<SourceAddress> {
  const { url, wanted } = splitSpecifier(source, project.cwd, sourceRootOf(project));
  const location = parseLocation(url);
  const asked = wanted === undefined ? undefined : await loader.opener.classify(url, wanted);
  if (location.kind !== "git" || !location.treePath) return { url, path, ...asked };
  const { commit, resolved, root = "." } = await loader.opener.pin({ url });
  return { url: location.fetchUrl, path: joinPath(root, path), ...(asked ?? { ref: resolved ?? commit }) };
}

const GENERIC_NAME =
  /^\.?(?:(?:agents?|ai|claude)[-_])?(?:contexts?(?:[-_]tree)?|agents?(?:[-_.]md)?|skills|plugins)$/i;

/** `acme/contexts` is better known as `acme`: every company's repo has that name. */
function ownerName(url: string, path = "."): string | undefined {
  if (path !== "." || transportOf(url) !== "network") return undefined;
  const [, owner, repository = ""] = /^\/\/[^/]+\/(?:.*\/)?([^/]+)\/([^/]+)$/.exec(repositoryOf(url)) ?? [];
  return GENERIC_NAME.test(repository) ? defaultName(`./${owner}`) : undefined;
}

export async function identifySource(draft: ManifestDraft, typed: Typed): Promise<IdentifiedSource> {
  const fault = typed.name === undefined ? undefined : sourceNameFault(typed.name);
  if (fault) throw new ContextsError("usage", `\`${typed.name}\` ${fault}`, { hint: "correct `--name`" });
  const address = await addressOf(draft, typed);
  const { url, path, ref, version } = address;
  const { sources } = draft.manifest;
  const same = Object.entries(sources)
    .filter(([, request]) => canonicalUrl(request.url) === canonicalUrl(url) && (request.path ?? ".") === path)
    .map(([name]) => name);
  const inherited = [...inheritedSources(draft)];
  const [takenOver] = inherited.find(([, request]) => sourceKey(request) === sourceKey(address)) ?? [];
  // The team's sources and private ones keep their files side by side, by name.
  const othersNames = [...((draft.project.team ?? readPrivateLock(draft.project))?.sources.keys() ?? [])];
  const taken = [...Object.keys(sources), ...inherited.map(([other]) => other), ...othersNames];
  const name =
    typed.name ?? same[0] ?? takenOver ?? freeSourceName(ownerName(url, path) ?? defaultName(url, path), taken);
  const existing = getOwn(sources, name);
  if (existing && !same.includes(name)) {
    throw new ContextsError("usage", `the name \`${name}\` is taken by \`${withoutCredentials(existing.url)}\``, {
      hint: `choose another \`--name\`, or run \`contexts remove ${name}\` first`,
    });
  }
  if (!existing && draft.project.scope && othersNames.includes(name)) {
    throw new ContextsError("usage", `the team has a source called \`${name}\``, { hint: "choose another `--name`" });
  }
  const edits = sourceEdits(name, {
    ...(existing ? {} : { url: withoutCredentials(url), path: path === "." ? undefined : path }),
    // A ref or range that was asked for earlier is remembered.
    ...((ref ?? version) ? { ref, version } : {}),
  });
  const fetchUrl = existing && url === withoutCredentials(url) ? existing.url : url;
  return { name, isNew: !existing, fetchUrl, edits };
}
