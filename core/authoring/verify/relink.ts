/** Points dead links to the new place of a renamed file, in the style in which they were written. */
import { joinPath, nameOf, normalizePath, parentOf, relativePath } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { formatReference, type ResolvedDestination, resolveDestination } from "../../formats/markdown/destination.js";
import type { Reference } from "../../formats/markdown/references.js";
import { resolveSoftLink } from "../../formats/tree/build.js";
import { parseNodeText } from "../../formats/tree/frontmatter.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { brokenReferences, deadSoftLinks, type Linkable, type SoftLink } from "./links.js";
import type { FileRenames } from "./renames.js";
import type { TextEdit } from "./text-edit.js";

/** What YAML or a soft link would take for something else, however the value is quoted. */
const NOT_IN_SOFT_LINK = /[,[\]{}'"#?%:]|^[!&*@`|>~-]/g;

/** A folder stays a folder for as long as it has a `NODE.md`. */
function whereNow({ snapshot }: Linkable, renames: FileRenames, path: string): string | undefined {
  for (const name of [path, joinPath(path, NODE_FILE)]) {
    const file = snapshot.has(name) ? name : renames.get(name);
    if (file && snapshot.has(file)) return name !== path && nameOf(file) === NODE_FILE ? parentOf(file) : file;
  }
  return undefined;
}

function inStyleOf(destination: string, from: string, { path, suffix }: ResolvedDestination): string {
  const isRooted = destination.startsWith("/");
  const relative = relativePath(isRooted ? "." : from, path);
  const lead = isRooted ? "/" : destination.startsWith("./") && !relative.startsWith("..") ? "./" : "";
  return lead + relative + (destination.endsWith(`/${suffix}`) && !path.endsWith(".md") ? "/" : "");
}

function softLinkEdit(linkable: Linkable, renames: FileRenames, { destination, start, end }: SoftLink): TextEdit[] {
  const old = resolveDestination(NODE_FILE, normalizePath(destination));
  const path = old && start < end ? whereNow(linkable, renames, old.path) : undefined;
  if (!old || !path || !resolveSoftLink(linkable.nodes, path)) return [];
  const plain = inStyleOf(destination, ".", { ...old, path });
  const text = plain.replaceAll(NOT_IN_SOFT_LINK, (sign) => `%${sign.charCodeAt(0).toString(16)}`) + old.suffix;
  return [{ code: "dead-soft-link", start, end, text }];
}

/** Gives a function from a file's text to its edits. */
export function relinker(linkable: Linkable, renames: FileRenames): (path: string, text: string) => TextEdit[] {
  const formerPaths = new Map<string, string[]>();
  for (const [from, to] of renames) append(formerPaths, to, from);

  /** The link may have been written before its own file moved. If the readings disagree, a person must choose. */
  function targetOf(path: string, { destination }: Reference): ResolvedDestination | undefined {
    const targets = [path, ...(formerPaths.get(path) ?? [])].flatMap((from) => {
      const old = resolveDestination(from, destination);
      const now = old && whereNow(linkable, renames, old.path);
      return now ? { ...old, path: now } : [];
    });
    return targets.every((target) => target.path === targets[0]?.path) ? targets[0] : undefined;
  }

  return (path, text) => {
    const isNode = linkable.nodes.has(path);
    const offset = isNode ? parseNodeText(text).bodyOffset : 0;
    const softLinks = isNode ? deadSoftLinks(linkable, text) : [];
    return [
      ...softLinks.flatMap((link) => softLinkEdit(linkable, renames, link)),
      ...brokenReferences(linkable, path, text.slice(offset)).flatMap((reference): TextEdit[] => {
        const target = targetOf(path, reference);
        const span = { start: offset + reference.start, end: offset + reference.end };
        if (!target) return [];
        const moved = inStyleOf(reference.destination, parentOf(path), target);
        return [{ code: "dead-link", ...span, text: formatReference(reference, { ...target, path: moved }) }];
      }),
    ];
  };
}
