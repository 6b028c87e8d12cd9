import { ContextsError } from "../../base/error.js";
import { LIMITS } from "../../base/limits.js";
import { memoizeOn } from "../../base/memoize.js";
import { getOrAdd } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { decodeText } from "../../base/text.js";
import { count } from "../../base/words.js";
import type { LockedSource, SourceRequest } from "../../formats/lock/lock.js";
import { cachedManifest, loadManifest } from "../../formats/manifest/load.js";
import { MANIFEST_NAMES, type Offer } from "../../formats/manifest/manifest.js";
import { type Policy, sourceRefusal } from "../../formats/manifest/policy.js";
import { readSourceTree } from "../../formats/manifest/source-tree.js";
import { refuseLfsPointers } from "../../sources/lfs.js";
import { createSourceOpener, type Pin, type SourceOpener } from "../../sources/open.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { inProjectFolderOf } from "../disk/local-layer.js";
import { sourceRootOf } from "../disk/private-records.js";
import { manifestNameAmong, type Project, readTrustSettings } from "../disk/project.js";
import type { LoadedSource } from "../render/inputs.js";
import type { MappingFilter } from "./mapping-filter.js";

export interface ResolvedSource extends LoadedSource, Pick<LockedSource, "follows" | "requires" | "requiredBy"> {
  /** Without credentials. */
  readonly request: SourceRequest;
  readonly pin: Pin;
  readonly offer: Offer;
  /** Its manifest, as messages name it. */
  readonly manifestFile: string;
  /** Only an inherited source has one. */
  readonly allowsMapping?: MappingFilter;
}

/** Opens sources for one run, each once. */
export interface SourceLoader {
  readonly opener: SourceOpener;
  loadedSource(name: string, request: SourceRequest, pin: Pin): Promise<LoadedSource>;
  open(name: string, request: SourceRequest, pin: Pin | undefined): Promise<ResolvedSource>;
}

async function readOffer(name: string, snapshot: Snapshot): Promise<{ offer: Offer; manifestFile: string }> {
  const file = manifestNameAmong((candidate) => snapshot.has(candidate));
  const manifestFile = `${name}:${file}`;
  if (!snapshot.has(file)) return { offer: { mappings: {}, tags: {} }, manifestFile };
  const id = snapshot.idOf?.(file);
  const known = id === undefined ? undefined : cachedManifest(id, "source");
  if (known) return { offer: known, manifestFile };
  await snapshot.load([file]);
  const bytes = snapshot.read(file, LIMITS.manifestBytes);
  refuseLfsPointers(name, [[file, bytes]]);
  const text = decodeText(manifestFile, bytes);
  return { offer: await loadManifest(manifestFile, text, "source", id), manifestFile };
}

/** Opens no source that the project's policy, or one of `policies`, does not allow. */
export function createPolicyOpener(project: Project, session: Session, policies: readonly Policy[] = []): SourceOpener {
  const root = sourceRootOf(project);
  return createSourceOpener(root, session, async (url) => {
    for (const policy of [(await readTrustSettings(project)).policy ?? [], policies].flat()) {
      const refusal = sourceRefusal(policy, url, root);
      if (refusal) throw new ContextsError("policy", refusal.message, refusal);
    }
  });
}

/** Projects that share a snapshot share what is parsed from it. */
const treeOf = memoizeOn((snapshot: Snapshot) => readSourceTree(snapshot));
const offerOf = memoizeOn((snapshot: Snapshot, name) => readOffer(name, snapshot));

export function createSourceLoader(
  project: Project,
  session: Session,
  opener = createPolicyOpener(project, session),
): SourceLoader {
  const loadedSources = new Map<string, Promise<LoadedSource>>();

  async function read(name: string, request: SourceRequest, pin: Pin): Promise<LoadedSource> {
    const snapshot = await opener.open(request, pin);
    const version = pin.commit ? `at ${pin.commit}` : "as it stands";
    const message = `\`${name}\` is ${withoutCredentials(request.url)} ${version}, with ${count(snapshot.paths.length, "file")}`;
    session.onProgress?.({ kind: "detail", message });
    return { name, snapshot, tree: await treeOf(snapshot), home: inProjectFolderOf(project.root, request, pin) };
  }

  function loadedSource(name: string, request: SourceRequest, pin: Pin): Promise<LoadedSource> {
    const key = JSON.stringify([name, withoutCredentials(request.url), request.path, pin.commit]);
    return getOrAdd(loadedSources, key, () => read(name, request, pin));
  }

  async function open(name: string, request: SourceRequest, kept: Pin | undefined): Promise<ResolvedSource> {
    const pin = kept ?? (await opener.pin(request));
    const opened = await loadedSource(name, request, pin);
    const url = withoutCredentials(request.url);
    const declared = await offerOf(opened.snapshot, name);
    const isPlainRepo = !opened.tree && !MANIFEST_NAMES.some((file) => opened.snapshot.has(file));
    const { manifestFile } = declared;
    const offer = isPlainRepo
      ? await (await import("./items/plain-repo.js")).offerOfPlainRepo(opened, { ...request, url })
      : declared.offer;
    // The `sources` of a project that installs itself are the very ones that are being opened.
    const isProject = inProjectFolderOf(project.root, request, {}) === ".";
    return {
      ...opened,
      offer: isProject ? { ...offer, sources: {} } : offer,
      manifestFile,
      request: { ...request, url },
      pin,
    };
  }
  return { opener, loadedSource, open };
}
