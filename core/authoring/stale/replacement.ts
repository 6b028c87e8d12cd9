/** What to write in the place of a path or a link, for it to follow a rename. */
import { parentOf, relativePath } from "../../base/paths.js";
import { formatReference } from "../../formats/markdown/destination.js";
import { type LinkMention, type PathMention, tailOf } from "./mentions.js";
import type { Mentioned } from "./suspect.js";

function linkTo(file: string, { reference }: LinkMention, to: string): string {
  const { destination } = reference;
  const suffix = /\/?(?:[#?].*)?$/.exec(destination)?.[0] ?? "";
  if (destination.startsWith("/")) return formatReference(reference, { path: `/${to}`, suffix });
  const path = relativePath(parentOf(file), to);
  const dot = destination.startsWith("./") && !path.startsWith("../") ? "./" : "";
  return formatReference(reference, { path: dot + path, suffix });
}

/** The new path starts at the same folder as the old one if it still lies there, and otherwise at the root. */
function pathTo({ path, start, end }: PathMention, from: string, to: string): string | undefined {
  const tail = tailOf(path);
  const base = from.slice(0, -tail.length);
  const slash = path.endsWith("/") ? "/" : "";
  const renamed = to.startsWith(base) ? path.replace(tail, () => to.slice(base.length)) : to + slash;
  // After a `cd` or in a drawing only the end of the path is written, which can follow only a rename within its folder.
  const unwritten = path.slice(0, start - end);
  const isInPlace = unwritten === "" || parentOf(from) === parentOf(to);
  // The path may be a word of a command, where other characters would need quotes.
  return isInPlace && /^[\p{L}\p{N}_./@+-]+$/u.test(to) ? renamed.slice(unwritten.length) : undefined;
}

export function replacementOf(
  { text, mention }: Mentioned<PathMention | LinkMention>,
  from: string,
  to: string,
): string | undefined {
  return mention.kind === "link" ? linkTo(text.path, mention, to) : pathTo(mention, from, to);
}
