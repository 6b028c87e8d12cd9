/** All that is asked of one repository, and the one commit that answers it. */
import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll } from "../../base/words.js";
import { isInherited } from "../../formats/lock/dependencies.js";
import { repositoryOf } from "../../sources/identity.js";
import type { Pin, SourceAddress } from "../../sources/open.js";
import { findRef, namesOf } from "../../sources/refs.js";
import { parseLocation, withoutCredentials } from "../../sources/specifier.js";
import { isVersion, versionsAmong } from "../../sources/versions.js";
import { describePath, type Graph, pathTo, type Vertex } from "./graph.js";
import type { ManifestDraft } from "./manifest-draft.js";
import { acceptedBy, lockedPin, sharedPin } from "./pins.js";

export interface Constraint extends Pick<SourceAddress, "ref" | "version"> {
  readonly of: Vertex;
  /** Absent for the project. */
  readonly by?: Vertex;
}

export type Constraints = readonly [Constraint, ...Constraint[]];

/** By repository, in the order of the graph. */
export function constraintsOf({ vertices }: Graph): Map<string, Constraints> {
  const constraints = new Map<string, Constraints>();
  function add(constraint: Constraint): void {
    const earlier = constraints.get(constraint.of.repository);
    constraints.set(constraint.of.repository, earlier ? [...earlier, constraint] : [constraint]);
  }
  for (const of of vertices.filter(({ dependent }) => !dependent)) {
    add({ of, ref: of.address.ref, version: of.address.version });
  }
  for (const by of vertices) {
    for (const { need, to } of by.edges.filter((edge) => vertices.includes(edge.to))) {
      // Another folder of a source's own repository comes from the commit that the source came from.
      const { ref, version }: Partial<SourceAddress> = to.repository === by.repository ? {} : need.address;
      add({ of: to, by, ref, version });
    }
  }
  return constraints;
}

/** The one ref or range, of all that are asked for, that says most about the commit. */
export function narrowest(constraints: Constraints): Pick<SourceAddress, "ref" | "version"> | undefined {
  const { ref, version } =
    constraints.find((constraint) => constraint.ref && (!constraint.by || constraint.ref !== "HEAD")) ??
    constraints.find((constraint) => constraint.version && isVersion(constraint.version)) ??
    constraints.find((constraint) => constraint.version) ??
    {};
  return ref ? { ref } : version ? { version } : undefined;
}

export function isUnlocked({ unlocked, manifest, locks }: ManifestDraft, repository: string): boolean {
  return [...unlocked].some((name) => {
    const request =
      getOwn(manifest.sources, name) ??
      locks.sides.find(({ sources }) => sources.has(name))?.sources.get(name)?.request;
    return request !== undefined && repositoryOf(request.url) === repository;
  });
}

async function keptPin(draft: ManifestDraft, constraints: Constraints): Promise<Pin | undefined> {
  const { locks, manifest } = draft;
  const [{ of: first }] = constraints;
  if (isUnlocked(draft, first.repository)) return undefined;
  for (const { of, by } of constraints) {
    const request = by ? undefined : getOwn(manifest.sources, of.name);
    const wasListed = locks.sides.some(({ sources }) => sources.has(of.name) && !isInherited(sources, of.name));
    if (request && wasListed && !(await lockedPin(locks, of.name, request))) return undefined;
  }
  return sharedPin(locks, first.address.url, constraints);
}

function conflict(constraints: Constraints, versions: readonly string[]): ContextsError {
  const { name, address } = constraints[0].of;
  const url = withoutCredentials(address.url);
  const lines = constraints.flatMap(({ by, ref, version }) =>
    (ref ?? version) ? `  ${describePath(by ? pathTo(by) : [])} asks for \`${ref ?? version}\`` : [],
  );
  const known = versions.length > 0 ? `its versions are ${quoteAll(versions)}; ` : "";
  return new ContextsError(
    "source-conflict",
    [`no commit of \`${name}\` (${url}) is accepted by all that ask for it:`, ...lines].join("\n"),
    {
      hint: `${known}update those that ask until they agree, or decide with \`contexts add ${shellWord(`${url}#<git tag or branch>`)}\``,
    },
  );
}

/**
 * The project's `ref` decides. Otherwise it is the locked commit while all accept it, or else the newest that they do.
 * `passedOver` are git tags that led to a conflict.
 */
export async function choosePin(
  draft: ManifestDraft,
  constraints: Constraints,
  passedOver: readonly string[],
): Promise<Pin> {
  const decided = constraints.find(({ by, ref }) => !by && ref)?.of.source?.pin;
  if (decided) return { commit: decided.commit, resolved: decided.resolved };
  const kept = await keptPin(draft, constraints);
  if (kept) return kept;

  const { opener } = draft.loader;
  const location = parseLocation(constraints[0].of.address.url);
  const url = location.kind === "git" ? location.fetchUrl : constraints[0].of.address.url;
  const narrow = constraints.filter(({ ref, version }) => version !== undefined || (ref ?? "HEAD") !== "HEAD");
  if (narrow.length === 0) return opener.pin({ url });
  // Each alone first, so that a ref or a range that nothing answers is not taken for a conflict.
  const alone = await Promise.all(narrow.map(({ ref, version }) => opener.pin({ url, ref, version })));
  const listing = narrow.some(({ version }) => version) ? await (await opener.repository(url)).refs() : undefined;
  const versions = listing ? versionsAmong(namesOf(listing, "tags")) : [];
  const tagged = versions.flatMap((tag) => (listing && findRef(listing, `refs/tags/${tag}`)) ?? []);
  for (const pin of [...tagged, ...alone]) {
    if (!passedOver.includes(pin.resolved ?? "") && (await acceptedBy(narrow, pin))) return pin;
  }
  throw conflict(constraints, versions);
}
