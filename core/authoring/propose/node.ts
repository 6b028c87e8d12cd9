/** `--node`: a whole text for one node of a source, new or changed. */

import { ContextsError } from "../../base/error.js";
import { chainTo, joinPath, normalizePath, parentOf, pathFault } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { withoutBom } from "../../base/text.js";
import { quoteAll } from "../../base/words.js";
import type { Lock } from "../../formats/lock/lock.js";
import { LOCAL, splitLocalFile } from "../../formats/manifest/manifest.js";
import { parseNodeText } from "../../formats/tree/frontmatter.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { CACHE, FILES } from "../../install/disk/layout.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { splitLines } from "../../install/render/parts.js";
import { createSourceLoader } from "../../install/resolve/source-loader.js";
import type { TraceContext } from "./context.js";
import { applyLineEdits, editsBetween } from "./line-edits.js";
import { originalOf, pinnedRenderer, type Renderer, withRevision } from "./renderer.js";
import type { TraceResult } from "./trace.js";

const usage = (message: string, hint: string): ContextsError => new ContextsError("usage", message, { hint });

function parseNodeName(typed: string): { source: string; path: string } {
  const isCopy = [CACHE, FILES].some((folder) => normalizePath(typed).startsWith(`${folder}/`));
  const named = isCopy ? originalOf(normalizePath(typed)) : splitLocalFile(typed);
  const written = normalizePath(named.path);
  const fault = pathFault(written);
  if (fault) throw new ContextsError("unsafe-path", `\`${typed}\` ${fault}`, { hint: "name a path in the tree" });
  return { source: named.source, path: /\.\w+$/.test(written) ? written : joinPath(written, NODE_FILE) };
}

/** By name, how to open each source that could take a node. */
type Candidates = ReadonlyMap<string, Renderer>;

const candidatesOf = ({ sources }: Lock, renderer: Renderer): Candidates =>
  new Map([...sources.keys()].map((name) => [name, renderer]));

/** The source that was named, or else the one whose tree has the node, or the nearest folder above it. */
async function sourceFor(sources: Candidates, typed: string): Promise<string> {
  const { source: named, path } = parseNodeName(typed);
  if (sources.has(named)) return named;
  if (named !== LOCAL) throw usage(`there is no source \`${named}\``, `the sources are ${quoteAll(sources.keys())}`);
  const loadedSources = await Promise.all([...sources].map(([name, renderer]) => renderer.loadedSource(name)));
  const trees = loadedSources.filter(({ tree }) => tree);
  const candidates = [...chainTo(parentOf(path)).map((folder) => joinPath(folder, NODE_FILE)), path];
  const having = candidates
    .map((node) => trees.filter(({ tree }) => tree?.nodes.has(node)))
    .findLast((some) => some.length > 0);
  const names = (having ?? trees).map(({ name }) => name);
  if (names.length > 1) throw usage(`${quoteAll(names)} could each take \`${path}\``, `write \`${names[0]}:${path}\``);
  if (!names[0]) throw usage("no source of this project has a tree of nodes", "edit the installed text instead");
  return names[0];
}

/** The scope whose source takes the node. A name that both have is the team's. */
export async function scopeOfNode(
  team: ProjectState,
  personal: ProjectState,
  typed: string,
  session: Session,
): Promise<ProjectState> {
  const sources = [personal, team].flatMap((state) => [
    ...candidatesOf(state.lock, pinnedRenderer(state, createSourceLoader(state.project, session))),
  ]);
  return team.lock.sources.has(await sourceFor(new Map(sources), typed)) ? team : personal;
}

/** While private sources cannot be read, a path alone could mean one of their nodes. */
export function requireSourceName(typed: string): void {
  if (parseNodeName(typed).source !== LOCAL) return;
  throw usage(`your private sources cannot be read, and \`${typed}\` could be theirs`, `write \`<source>:${typed}\``);
}

/** Text without frontmatter is a new body, and no wish to drop the node's owners. */
function withFrontmatter(old: string, text: string): string {
  const { bodyOffset, body } = parseNodeText(old);
  if (bodyOffset === 0 || parseNodeText(text).frontmatter !== "absent") return text;
  return `${old.slice(0, bodyOffset).trimEnd()}\n${/^\r?\n/.test(body) ? "\n" : ""}${text.replace(/^(?:\r?\n)+/, "")}`;
}

export async function reviseNode(
  { state, renderer, originals }: TraceContext,
  typed: string,
  text: string,
): Promise<TraceResult> {
  const { path } = parseNodeName(typed);
  if (text.trim() === "") throw usage(`the text for \`${typed}\` is empty`, "write the node first");
  const source = await sourceFor(candidatesOf(state.lock, renderer), typed);
  const loadedSource = await renderer.loadedSource(source);

  const taken = new Set(loadedSource.snapshot.paths.flatMap(chainTo));
  const folded = new Map([...taken].map((other) => [other.toLowerCase(), other]));
  const twin = chainTo(path).flatMap((step) => (taken.has(step) ? [] : (folded.get(step.toLowerCase()) ?? [])))[0];
  if (twin) throw usage(`\`${source}\` has \`${twin}\`, which differs only in letter case`, "spell it that way");
  if (!loadedSource.snapshot.has(path) && (await originals.has(source, path))) {
    throw usage(`git ignores \`${source}:${path}\`, so it is no node`, "choose another path");
  }

  const old = await originals.read(source, path);
  const plain = withoutBom(old);
  const lines = splitLines(withFrontmatter(plain, text));
  const revision = new Map([[path, applyLineEdits(old, editsBetween(splitLines(plain), lines))]]);
  if (!(await withRevision(loadedSource, revision)).tree?.nodes.has(path)) {
    throw usage(
      `\`${source}:${path}\` would not be a node`,
      "a node is a `.md` file that is no symlink or agent file, outside dot folders and `.contextsignore`",
    );
  }
  return { revisions: new Map([[source, revision]]), newFiles: new Map(), notes: [] };
}
