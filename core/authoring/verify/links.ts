/** Links, imports and soft links that would not open once installed. The renderer's own scan decides which do. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { chainTo, joinPath, normalizePath } from "../../base/paths.js";
import { namesPath, resolveDestination } from "../../formats/markdown/destination.js";
import { lineCounter, type Reference } from "../../formats/markdown/references.js";
import { resolveSoftLink } from "../../formats/tree/build.js";
import { type NodeText, parseNodeText } from "../../formats/tree/frontmatter.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { scanText } from "../../install/render/references.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { foldersOf } from "../folders.js";
import { error, type FileLine, warning } from "./finding.js";

/** What a link can lead to. */
export interface Linkable {
  readonly snapshot: Snapshot;
  readonly nodes: ReadonlyMap<string, NodeText>;
  readonly submodules: ReadonlySet<string>;
}

export interface SoftLink extends Omit<Reference, "kind"> {
  readonly kind: "soft-link";
}

const SUBMODULES = ".gitmodules";
const FOLLOW_RENAMES = "correct it; `contexts verify --fix` does so where git shows a rename";
/** Any `@word` is an import to the scanner, but most are mentions and package names. */
const MEANT_AS_IMPORT = /^\.\.?\/|^[^~/].*\.md$/;

export async function linkableIn(snapshot: Snapshot, tree: ParsedTree | undefined): Promise<Linkable> {
  await snapshot.load([SUBMODULES]);
  const listing = snapshot.has(SUBMODULES) && !snapshot.isLink(SUBMODULES) ? snapshot.read(SUBMODULES).toString() : "";
  const submodules = new Set(listing.match(/(?<=^[ \t]*path[ \t]*=[ \t]*)\S.*/gm));
  return { snapshot, nodes: tree?.texts ?? new Map(), submodules };
}

/** Those that are meant for a file and reach none. */
export function brokenReferences({ snapshot }: Linkable, path: string, text: string): Reference[] {
  return scanText(snapshot, path, text).references.filter(
    ({ file, kind, destination }) =>
      !file && namesPath(destination) && (kind === "link" || MEANT_AS_IMPORT.test(destination)),
  );
}

/** With their spans in `text`. One that is spelled with escapes gets an empty span. */
export function deadSoftLinks({ nodes }: Linkable, text: string): SoftLink[] {
  const { fields, meta } = parseNodeText(text);
  const { valueStart = 0, end = 0 } = fields.get("soft_links") ?? {};
  const written = text.slice(valueStart, end).replaceAll(/\s#.*/g, (comment) => " ".repeat(comment.length));
  let next = 0;
  return meta.softLinks.flatMap((destination) => {
    const at = written.indexOf(destination, next);
    if (at >= 0) next = at + destination.length;
    const span = { start: valueStart + (at < 0 ? next : at), end: valueStart + next };
    return resolveSoftLink(nodes, destination) ? [] : { kind: "soft-link", destination, ...span };
  });
}

/** Built only for a source that has a dead link. */
interface PathIndex extends Linkable {
  readonly folders: ReadonlySet<string>;
  /** By the spelling that a Mac or Windows would also open. */
  readonly folded: ReadonlyMap<string, string>;
}

const fold = (path: string): string => path.normalize().toLowerCase();

function indexPaths(linkable: Linkable): PathIndex {
  const { paths } = linkable.snapshot;
  const folders = foldersOf(paths);
  return { ...linkable, folders, folded: new Map([...folders, ...paths].map((path) => [fold(path), path])) };
}

function hintFor({ folded }: PathIndex, target: string | undefined): string {
  const spelled = target && folded.get(fold(target));
  return spelled && spelled !== target ? `it is spelled \`${spelled}\`` : FOLLOW_RENAMES;
}

function softLinkFinding(index: PathIndex, place: FileLine, { destination }: SoftLink): VerifyFinding {
  const target = resolveDestination(NODE_FILE, normalizePath(destination))?.path;
  const dead = (fault: string, hint: string): VerifyFinding =>
    error("dead-soft-link", place, `the soft link \`${destination}\` ${fault}`, hint);
  if (target && index.snapshot.has(target)) return dead("names a file that is not a node", "link to it in the body");
  if (target && index.folders.has(target)) {
    return dead("names a folder that is not a node", `add \`${joinPath(target, NODE_FILE)}\`, or name a leaf`);
  }
  const beside = resolveDestination(place.path, destination)?.path;
  const meant = beside && resolveSoftLink(index.nodes, beside);
  return dead("names no node", meant ? `soft links start at the tree's root: \`/${meant}\`` : hintFor(index, target));
}

function referenceFinding(index: PathIndex, place: FileLine, { kind, destination }: Reference): VerifyFinding {
  const target = resolveDestination(place.path, destination)?.path;
  const named = `the ${kind} \`${destination}\``;
  const notInstalled = (fault: string, hint: string): VerifyFinding =>
    warning("uninstalled-link", place, `${named} ${fault}, so it will not open where this is installed`, hint);
  if (destination.includes("\\")) return error("dead-link", place, `${named} holds a backslash`, "write `/`");
  if (!target) return notInstalled("leaves the source", "link to a URL, or put the path in backticks");
  if (chainTo(target).some((folder) => index.submodules.has(folder))) {
    return notInstalled("leads into a submodule", "link to a URL, or put the path in backticks");
  }
  if (index.folders.has(target)) {
    return notInstalled(`names a folder without a \`${NODE_FILE}\``, "link to a file in it");
  }
  const hint = hintFor(index, target);
  if (index.nodes.has(place.path)) {
    return (kind === "link" ? error : warning)("dead-link", place, `${named} leads to no file`, hint);
  }
  // A mapped file is written for the folder that it lands in.
  return warning("dead-link", place, `${named} leads to no file here, so each project must have it`, hint);
}

/** Checks the nodes, and the texts of the other `mapped` files. */
export function checkSourceLinks(linkable: Linkable, mapped: ReadonlyMap<string, string>): VerifyFinding[] {
  const { snapshot, nodes } = linkable;
  const findings: VerifyFinding[] = [];
  let index: PathIndex | undefined;

  function report(path: string, text: string, firstLine: number, links: readonly (Reference | SoftLink)[]): void {
    const lineOf = lineCounter(text);
    for (const link of links) {
      index ??= indexPaths(linkable);
      const place = { path, line: firstLine - 1 + lineOf(link.start) };
      findings.push(
        link.kind === "soft-link" ? softLinkFinding(index, place, link) : referenceFinding(index, place, link),
      );
    }
  }

  for (const [path, { meta, body, bodyLine }] of nodes) {
    if (meta.linksFrom !== "project") report(path, body, bodyLine, brokenReferences(linkable, path, body));
    if (meta.softLinks.every((link) => resolveSoftLink(nodes, link))) continue;
    const text = snapshot.read(path).toString();
    report(path, text, 1, deadSoftLinks(linkable, text));
  }
  for (const [path, text] of mapped) {
    if (!nodes.has(path)) report(path, text, 1, brokenReferences(linkable, path, text));
  }
  return findings;
}
