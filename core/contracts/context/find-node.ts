/** Finds the node that a link or a name refers to. */
import { unescape as decodePercent } from "node:querystring";
import { ContextsError } from "../../base/error.js";
import { joinPath, normalizePath } from "../../base/paths.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { FILES, linkedPath } from "../../install/disk/layout.js";
import { fromRoot, type Project } from "../../install/disk/project.js";
import { type ContextNode, type NodeSet } from "./node-set.js";

/** What the typed text may mean, the most literal first. A link in installed text climbs from a folder unknown here. */
function spellings(project: Project, typed: string): string[] {
  const unlinked = decodePercent(typed.replace(/#.*/, "")).replace(/^(?:\.\.\/)+(?=\.contexts\/)/, "");
  const paths = [typed, unlinked].flatMap((path) => [normalizePath(path.replace(/^\//, "")), fromRoot(project, path)]);
  return [...new Set(paths)].flatMap((path) => [path, joinPath(path, NODE_FILE)]);
}

/** The typed text is only ever compared with the names of nodes, so it cannot lead to any other file. */
export function findNode(project: Project, nodeSet: NodeSet, typed: string): ContextNode {
  const nodes = [...nodeSet.nodes.values()];
  for (const name of spellings(project, typed)) {
    const isNamed = ({ id, file, source, path }: ContextNode): boolean =>
      name === id || name === file || (name.startsWith(FILES) && name === linkedPath(source, path));
    const named = nodes.find(isNamed);
    const [first, ...others] = named ? [named] : nodes.filter(({ path }) => path === name);
    if (first && others.length === 0) return first;
    if (!first) continue;
    throw new ContextsError("usage", `more than one source has the node \`${name}\``, {
      hint: `name one of ${quoteAll([first, ...others].map(({ id }) => id))}`,
    });
  }
  const names = nodes.flatMap(({ path, file }) => [path, file]);
  throw new ContextsError("usage", `\`${typed}\` is not a node`, {
    hint: suggest(typed, names) ?? "search for the node by a few words of its text",
  });
}
