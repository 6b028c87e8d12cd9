/** Turns a solved graph into sources that install like any other, each with a name and one request for its chain. */
import { isWithin, joinPath, relativePath } from "../../base/paths.js";
import { getOwn, sortedRecord } from "../../base/records.js";
import { dependentsOf, stackOrder } from "../../formats/lock/dependencies.js";
import type { Lock, SourceRequest } from "../../formats/lock/lock.js";
import { DEFAULT_TAG, EVERY_TARGET, forTarget } from "../../formats/manifest/manifest.js";
import { freeSourceName } from "../../formats/manifest/names.js";
import { type Constraints, constraintsOf, narrowest } from "./constraints.js";
import { folderPattern, remapFolder } from "./folders.js";
import type { Graph, Vertex } from "./graph.js";
import { handDown, unite } from "./inherit-selection.js";
import { mappingFilterOf } from "./mapping-filter.js";
import { sourceKey } from "./requirements.js";
import type { ResolvedSource } from "./source-loader.js";
import type { Sources } from "./target-specs.js";

type Remap = SourceRequest["remap"];

/** A `tag` setting, keyed by the project's folders. */
interface InheritedRequest {
  readonly tag: SourceRequest["tag"];
  /** How many sources lie between the project and the manifest that holds it. */
  readonly distance: number;
}

/** A source keeps the name that the lock has for it, so a newcomer never renames another. */
function nameAll(vertices: readonly Vertex[], locks: readonly Lock[]): Map<Vertex, string> {
  const locked = locks.flatMap(({ sources }) => [...sources]);
  const names = new Map(vertices.flatMap((vertex) => (vertex.dependent ? [] : [[vertex, vertex.name] as const])));
  const free = (name: string): string => freeSourceName(name, [...names.values()]);
  for (const vertex of vertices.filter((other) => !names.has(other))) {
    const [name] = locked.find(([, source]) => sourceKey(source.request, source) === sourceKey(vertex.address)) ?? [];
    if (name !== undefined && free(name) === name) names.set(vertex, name);
  }
  for (const vertex of vertices.filter((other) => !names.has(other))) names.set(vertex, free(vertex.name));
  return names;
}

/** One map that does what `inner` and then `outer` do. */
function composeRemaps(inner: Remap, outer: Remap): [string, string][] {
  const outerFolders = Object.keys(outer ?? {});
  const moved = Object.entries(inner ?? {}).flatMap(([from, to]) => [
    from,
    ...outerFolders.filter((folder) => isWithin(to, folder)).map((folder) => joinPath(from, relativePath(to, folder))),
  ]);
  return [...moved, ...outerFolders].map((folder) => [folder, remapFolder(outer, remapFolder(inner, folder))]);
}

/** For each target, the first requested tag that the source has. */
function composeTags(requests: readonly InheritedRequest[], { offer }: ResolvedSource): SourceRequest["tag"] {
  const tagAt = (target: string): string =>
    requests.map(({ tag }) => forTarget(tag, target)).find((tag) => tag && getOwn(offer.tags, tag)) ?? DEFAULT_TAG;
  const targets = new Set(requests.flatMap(({ tag }) => Object.keys(tag ?? {})));
  const usual = (target: string): string => (target === EVERY_TARGET ? DEFAULT_TAG : tagAt(EVERY_TARGET));
  return sortedRecord(
    [...targets].flatMap((target) => (tagAt(target) === usual(target) ? [] : [[target, tagAt(target)]])),
  );
}

/** The project's own choice of targets, which alone can open a dot folder. What sources choose only narrows it. */
function composeTargets(dependents: readonly SourceRequest[]): string[] | undefined {
  if (dependents.some(({ targets }) => !targets)) return undefined;
  const chosen = dependents.flatMap(({ targets = [], remap }) =>
    targets.flatMap((target) => [target, remapFolder(remap, folderPattern(target))]),
  );
  return [...new Set(chosen)].sort();
}

function composeRequests(sources: Map<string, ResolvedSource>): void {
  const requestsOf = new Map<string, InheritedRequest[]>();
  // Backwards through the stack, so that those who ask come before what they ask for.
  for (const [name, source] of [...sources].reverse()) {
    if (!source.requiredBy) {
      requestsOf.set(name, [{ tag: source.request.tag, distance: 0 }]);
      continue;
    }
    const dependents = dependentsOf(sources, name).map(({ dependent, asked }) => ({
      asked,
      above: (sources.get(dependent) as ResolvedSource).request,
      offer: (sources.get(dependent) as ResolvedSource).offer,
      requests: requestsOf.get(dependent) as InheritedRequest[],
    }));
    const requests = dependents.flatMap(({ asked, above, requests: handed }) => {
      const here = (target: string): string => (target === EVERY_TARGET ? target : remapFolder(above.remap, target));
      const tag = sortedRecord(Object.entries(asked.tag ?? {}).map(([target, requested]) => [here(target), requested]));
      return [...handed, { tag, distance: (handed.at(-1) as InheritedRequest).distance + 1 }];
    });
    const nearestFirst = [...new Set(requests)].sort((a, b) => a.distance - b.distance);
    requestsOf.set(name, nearestFirst);
    const request: SourceRequest = {
      url: source.request.url,
      path: source.request.path,
      targets: composeTargets(dependents.map(({ above }) => above)),
      // Of two entries for one folder the later stays, and it is the first to ask that decides.
      remap: sortedRecord(
        new Map(dependents.toReversed().flatMap(({ asked, above }) => composeRemaps(asked.remap, above.remap))),
      ),
      linkAs: dependents.find(({ above }) => above.linkAs)?.above.linkAs,
      tag: composeTags(nearestFirst, source),
      only: unite(dependents.map(({ asked, above, offer }) => handDown(asked.only, above.only, offer))),
      as: sortedRecord(
        new Map(dependents.toReversed().flatMap(({ asked, above }) => Object.entries({ ...asked.as, ...above.as }))),
      ),
    };
    sources.set(name, { ...source, request, allowsMapping: mappingFilterOf(sources, name) });
  }
}

export function inherit(graph: Graph, locks: readonly Lock[]): Sources {
  const { vertices } = graph;
  const constraints = constraintsOf(graph);
  const names = nameAll(vertices, locks);
  const nameOf = (vertex: Vertex): string => names.get(vertex) as string;
  const named = new Map<string, ResolvedSource>();
  for (const vertex of vertices) {
    const [name, source] = [nameOf(vertex), vertex.source as ResolvedSource];
    const requires = vertex.edges.map(({ requirement, to }) => [nameOf(to), requirement.asked] as const);
    const dependents = vertices.filter(({ edges }) => edges.some(({ to }) => to === vertex));
    const all = constraints.get(vertex.repository) as Constraints;
    const asksItself = !vertex.dependent && (vertex.address.ref ?? vertex.address.version) !== undefined;
    named.set(name, {
      ...source,
      name,
      manifestFile: name + source.manifestFile.slice(source.name.length),
      follows: asksItself || !all.some(({ by }) => by) ? undefined : narrowest(all),
      requires: requires.length > 0 ? Object.fromEntries(requires) : undefined,
      requiredBy: vertex.dependent && dependents.map(nameOf),
    });
  }
  const listed = vertices.filter(({ dependent }) => !dependent).map(nameOf);
  const sources = new Map(stackOrder(named, listed).map((name) => [name, named.get(name) as ResolvedSource]));
  composeRequests(sources);
  return sources;
}
