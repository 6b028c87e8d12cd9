/** The sources that the project's manifest leads to, under one choice of commits. */

import { ContextsError } from "../../base/error.js";
import { LIMITS } from "../../base/limits.js";
import { shellWord } from "../../base/shell.js";
import { describeChain } from "../../formats/lock/dependencies.js";
import { repositoryOf } from "../../sources/identity.js";
import type { Pin, SourceAddress } from "../../sources/open.js";
import { handDown, type Selection, unite } from "./inherit-selection.js";
import type { ManifestDraft } from "./manifest-draft.js";
import { acceptedBy } from "./pins.js";
import { type Requirement, requirementsOf, sourceKey } from "./requirements.js";
import type { ResolvedSource } from "./source-loader.js";
import type { Sources } from "./target-specs.js";

export interface Vertex {
  /** Final for a listed source; for an inherited one, what the first to ask calls it. */
  readonly name: string;
  readonly address: SourceAddress;
  readonly repository: string;
  /** The first source to ask for it, unless the project's manifest lists it. */
  readonly dependent?: Vertex;
  /** Absent while its repository has no commit, or if it cannot be opened. */
  source?: ResolvedSource;
  readonly edges: { readonly requirement: Requirement; readonly to: Vertex }[];
}

export interface Graph {
  /** The listed sources first, then by their distance from those. */
  readonly vertices: readonly Vertex[];
  /** These count only once the commits are settled, since another commit may not lead to them. */
  readonly faults: readonly ContextsError[];
}

/** By repository. */
export type Pins = ReadonlyMap<string, Pin>;

export function pathTo(vertex: Vertex): Vertex[] {
  return [...(vertex.dependent ? pathTo(vertex.dependent) : []), vertex];
}

export function describePath(path: readonly Vertex[]): string {
  return describeChain(
    path.map(({ name, source }) => (source?.pin.resolved ? `${name}@${source.pin.resolved}` : name)),
  );
}

const isPluginRepo = ({ dependent }: Vertex): boolean => dependent?.source?.offer.items === "undeclared";

/** How to do without a marketplace's entry. The listed source hands the exclusion down to the marketplace. */
function leaveOutHint(vertex: Vertex): string {
  const [listed] = pathTo(vertex) as [Vertex];
  const { url, path } = (listed.source as ResolvedSource).request;
  const source = `${shellWord(url)}${path ? ` --path ${shellWord(path)}` : ""}`;
  return `to leave that plugin out, run \`contexts add ${source} --only ${shellWord(`!plugin:${vertex.name}`)}\``;
}

/** Says how the project came to a source that it never named. */
export function withChain(error: unknown, vertex: Vertex): ContextsError {
  if (!(error instanceof ContextsError)) throw error;
  if (!vertex.dependent) return error;
  const { code, message, hint, problems } = error;
  const chain = `\`${vertex.name}\` is required by ${describePath(pathTo(vertex.dependent))}`;
  const hints = isPluginRepo(vertex) ? [hint ?? [], leaveOutHint(vertex)].flat().join("\n") : hint;
  return new ContextsError(code, `${message}\n${chain}`, { hint: hints, problems, cause: error });
}

function tooDeep(vertex: Vertex): ContextsError {
  const message = `sources are nested more than ${LIMITS.sourceDepth} deep: ${describePath(pathTo(vertex))}`;
  return new ContextsError("too-large", message, { hint: "shorten the chain of `sources`" });
}

/** Takes out each edge that closes a cycle, so that what it asks for moves no commit. */
function cutCycles(vertices: readonly Vertex[]): ContextsError[] {
  const done = new Set<Vertex>();
  const visit = (vertex: Vertex, above: readonly Vertex[]): ContextsError[] => {
    if (done.has(vertex)) return [];
    const path = [...above, vertex];
    const faults = vertex.edges.splice(0).flatMap((edge) => {
      if (path.includes(edge.to)) {
        return new ContextsError("source-cycle", `sources require each other: ${describePath([...path, edge.to])}`, {
          hint: `take \`${edge.requirement.name}\` out of the \`sources\` of \`${vertex.name}\`; a source installs itself with \`url: .\``,
        });
      }
      vertex.edges.push(edge);
      return visit(edge.to, path);
    });
    done.add(vertex);
    return faults;
  };
  return vertices.flatMap((vertex) => visit(vertex, []));
}

/** `listed` are the manifest's sources as each would be pinned alone. Sources at one distance open side by side. */
export async function walkGraph(draft: ManifestDraft, listed: Sources, pins: Pins): Promise<Graph> {
  const vertices: Vertex[] = [];
  const byKey = new Map<string, Vertex>();
  const add = (key: string, name: string, address: SourceAddress, dependent?: Vertex): Vertex => {
    const vertex: Vertex = { name, address, repository: repositoryOf(address.url), dependent, edges: [] };
    vertices.push(vertex);
    if (!byKey.has(key)) byKey.set(key, vertex);
    return vertex;
  };
  for (const [name, { request, pin }] of listed) {
    const url = draft.fetchUrls.get(name) ?? draft.manifest.sources[name]?.url ?? request.url;
    // Only a pasted URL has a root, and it names a ref too.
    const ref = request.ref ?? (pin.root && !request.version ? (pin.resolved ?? pin.commit) : undefined);
    add(sourceKey(request, pin), name, { ...request, url, ref });
  }

  /** It decides which entries of a marketplace are required. */
  function selectionOf(vertex: Vertex): Selection {
    return unite(
      vertices.flatMap(({ edges, source }) =>
        edges.flatMap(({ requirement, to }) =>
          to === vertex && source ? [handDown(requirement.asked.only, source.request.only, source.offer)] : [],
        ),
      ),
    );
  }

  async function open(vertex: Vertex): Promise<Requirement[]> {
    const { name, address, dependent } = vertex;
    const pin = pins.get(vertex.repository);
    const alone = dependent ? undefined : listed.get(name);
    // The project may list one repository twice, at refs or in ranges that have no commit in common.
    if (alone && (!pin || address.ref || !(await acceptedBy([address], pin)))) vertex.source = alone;
    else if (pin) {
      const request = dependent ? { ...address, only: selectionOf(vertex) } : address;
      vertex.source = await draft.loader.open(name, request, { ...pin, root: alone?.pin.root });
    }
    // An entry of a marketplace is one plugin, even if its repo is a marketplace too.
    const isOnePlugin = isPluginRepo(vertex) && vertex.source?.offer.items === "undeclared";
    return vertex.source && !isOnePlugin ? requirementsOf(draft, vertex.source) : [];
  }

  const faults: ContextsError[] = [];
  for (let opened = 0, depth = 1; opened < vertices.length; depth++) {
    const level = vertices.slice(opened);
    if (depth > LIMITS.sourceDepth) {
      faults.push(...vertices.splice(opened).map(tooDeep));
      break;
    }
    opened = vertices.length;
    for (const [index, result] of (await Promise.allSettled(level.map(open))).entries()) {
      const vertex = level[index] as Vertex;
      if (result.status === "rejected") faults.push(withChain(result.reason, vertex));
      for (const requirement of result.status === "fulfilled" ? result.value : []) {
        const { name, address } = requirement;
        const key = sourceKey(address);
        vertex.edges.push({ requirement, to: byKey.get(key) ?? add(key, name, address, vertex) });
      }
    }
  }
  return { vertices, faults: [...cutCycles(vertices), ...faults] };
}
