/** The `.gitignore` files of an index as one list for `--exclude-from`, since git reads them only from the working tree. */

import { depthOf, escapeWildcards, nameOf, parentOf } from "../../base/paths.js";
import type { Checkout } from "./checkout.js";
import { git } from "./command.js";
import { readBlobsById } from "./objects.js";
import { parseEntries } from "./output.js";
import type { GitOptions } from "./run.js";

/** The patterns of a folder's `.gitignore`, as they must be written at the top (gitignore(5)). */
function fromTop(folder: string, text: string): string[] {
  const base = folder === "." ? "" : `/${escapeWildcards(folder).replaceAll("\n", "?")}`;
  const lines = text.replace(/^\xef\xbb\xbf/, "").split(/\r?\n/);
  if (base === "") return lines;
  return lines.flatMap((line) => {
    const [, negation, pattern = ""] = /^(!?)((?:\\.|[^\\])*?) *$/s.exec(line) ?? [];
    if (line.startsWith("#") || pattern === "" || pattern === "/") return [];
    const isAnchored = pattern.slice(0, -1).includes("/");
    return `${negation}${base}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
  });
}

/** Names and patterns are bytes to git, so they pass through as Latin-1. */
export async function ignoreRulesOf(checkout: Checkout, options: GitOptions): Promise<Buffer> {
  const listing = await git(checkout, ["ls-files", "-z", "--stage", "--", ":(glob)**/.gitignore"], options).run();
  const files = parseEntries(listing.toString("latin1"))
    .filter(({ mode, path }) => mode?.startsWith("100") && nameOf(path) === ".gitignore")
    // The last pattern that matches decides, and a deeper file outranks those above it.
    .sort((a, b) => depthOf(a.path) - depthOf(b.path));
  const texts = await readBlobsById(checkout, files);
  const rules = files.flatMap(({ id, path }) => fromTop(parentOf(path), texts.get(id)?.toString("latin1") ?? ""));
  return Buffer.from(`${rules.join("\n")}\n`, "latin1");
}
