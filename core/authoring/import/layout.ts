/** Gives each draft its file in the tree, its title and its owners. */
import { isAgentFile } from "../../base/agent-files.js";
import { chainTo, compareText, depthOf, joinPath, nameOf, parentOf } from "../../base/paths.js";
import { freeName } from "../../base/words.js";
import { sameOwners } from "../../formats/codeowners/rules.js";
import { firstHeading } from "../../formats/markdown/blocks.js";
import { namesPath } from "../../formats/markdown/destination.js";
import { findReferences } from "../../formats/markdown/references.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { nodeFile } from "../new-files.js";
import type { NodeDraft } from "./node-drafts.js";

export interface ImportedNode {
  readonly path: string;
  readonly paths: readonly string[];
  readonly files: readonly string[];
  readonly text: string;
}

/** A tree passes over dot paths and `raw-context`, and takes what lies in `members` for people. */
function nameInTree(parent: string, name: string): string {
  if (parent === "." && /^(?:members|raw-context)$/.test(name)) return `${name}-code`;
  return name.replace(/^\./, "dot-");
}

/** Hands out paths that differ in more than letter case. */
function createPathAllocator(): { folder(of: string): string; free(stem: string, extension: string): string } {
  const taken = new Set<string>();
  const folders = new Map([[".", "."]]);
  function free(stem: string, extension: string): string {
    const path = freeName(stem, (name) => taken.has((name + extension).toLowerCase())) + extension;
    taken.add(path.toLowerCase());
    return path;
  }
  function folder(of: string): string {
    const path = folders.get(of) ?? free(joinPath(folder(parentOf(of)), nameInTree(parentOf(of), nameOf(of))), "");
    folders.set(of, path);
    return path;
  }
  return { folder, free };
}

function leafStem(name: string): string {
  return isAgentFile(`${name}.md`) || /^(?:\.|node$|readme$|$)/i.test(name) ? `rule-${name}` : name;
}

function titleOf({ folder, place, body }: NodeDraft, project: string): string {
  const written = /^#{1,6} /.test(body) ? firstHeading(body) : undefined;
  // `# AGENTS.md` names the file, and says nothing of its subject.
  const heading = written && !isAgentFile(written) ? written : undefined;
  if (place) return heading ?? ("leaf" in place ? leafStem(place.leaf.name) : place.title);
  return heading ?? (folder === "." ? project : folder);
}

function importedNode(draft: NodeDraft, path: string, inherited: readonly string[], project: string): ImportedNode {
  const { place, paths, owners, body, files } = draft;
  const rule = place && "leaf" in place ? place.leaf : undefined;
  const fields = {
    title: titleOf(draft, project),
    description: rule?.description,
    owners: sameOwners(owners, inherited) ? [] : owners,
    paths: paths.length > 0 ? paths : undefined,
    linksFrom: findReferences(body).some(({ destination }) => namesPath(destination)) ? "project" : undefined,
  };
  return { path, paths, files, text: nodeFile(fields, body, rule?.others) };
}

/** `project` is the root node's title, if its text has none. */
export function layOutTree(drafts: readonly NodeDraft[], project: string): ImportedNode[] {
  const places = createPathAllocator();
  const ownersAt = new Map<string, readonly string[]>();
  const nodeBelow = (parent: string, name: string): string =>
    joinPath(places.free(joinPath(parent, name), ""), NODE_FILE);
  function pathOf({ folder, place }: NodeDraft): string {
    const home = places.folder(folder);
    if (!place) return joinPath(home, NODE_FILE);
    return "leaf" in place
      ? places.free(joinPath(home, leafStem(place.leaf.name)), ".md")
      : nodeBelow(home, place.below);
  }

  // Each draft comes after the nodes that it inherits from.
  const rank = ({ folder, place }: NodeDraft): number => 2 * depthOf(folder) + (place ? 1 : 0);
  const nodes = drafts
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((draft) => {
      const { folder, place, owners, children = [] } = draft;
      const path = pathOf(draft);
      const inherited = chainTo(folder).map((above) => ownersAt.get(above));
      if (!place) ownersAt.set(folder, owners);
      const below = children.map((child) =>
        importedNode(child, nodeBelow(parentOf(path), nameInTree(path, nameOf(child.folder))), owners, project),
      );
      return [importedNode(draft, path, inherited.findLast(Boolean) ?? [], project), ...below];
    });
  return nodes.sort((a, b) => compareText(a.path, b.path));
}
