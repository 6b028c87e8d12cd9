/** Decides which files of a source are nodes, and reads them. */
import { isAgentFile } from "../../base/agent-files.js";
import { checkCount } from "../../base/limits.js";
import { nameOf } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { buildTree } from "./build.js";
import { type NodeText, parseNodeText } from "./frontmatter.js";
import { NODE_FILE, type Tree } from "./tree.js";

export interface ParsedTree extends Tree {
  /** Offsets count from after a BOM, as `decodeText` gives the text. */
  readonly texts: ReadonlyMap<string, NodeText>;
}

export const IGNORE_FILE = ".contextsignore";
const OUTSIDE_THE_TREE = /(?:^|\/)(?:\.|node_modules\/)|^raw-context\//;

/** Told of a file that cannot be read. If it returns, the file counts as empty. */
export type OnUnreadable = (path: string, error: unknown) => void;

function readText(snapshot: Snapshot, path: string, onUnreadable?: OnUnreadable): string {
  try {
    return decodeText(path, snapshot.read(path));
  } catch (error) {
    if (!onUnreadable) throw error;
    onUnreadable(path, error);
    return "";
  }
}

/** Undefined if the source has no `NODE.md` that counts. `findOthers` gives more files that are no nodes. */
export async function readTree(
  snapshot: Snapshot,
  onUnreadable?: OnUnreadable,
  findOthers?: () => Promise<ReadonlySet<string>>,
): Promise<ParsedTree | undefined> {
  if (!snapshot.paths.some((path) => isNodeFile(path) && canBeNode(snapshot, path))) return undefined;
  const others = await findOthers?.();
  const candidates = snapshot.paths.filter((path) => canBeNode(snapshot, path) && !others?.has(path));
  const paths = snapshot.has(IGNORE_FILE) ? await withoutIgnored(snapshot, candidates, onUnreadable) : candidates;
  if (!paths.some(isNodeFile)) return undefined;
  checkCount("nodes", paths.length);
  await snapshot.load(paths);
  const texts = new Map<string, NodeText>();
  for (const path of paths) {
    const text = parseNodeText(readText(snapshot, path, onUnreadable));
    if (!isFrontPage(path, text)) texts.set(path, text);
  }
  return { nodes: buildTree(texts).nodes, texts };
}

function isNodeFile(path: string): boolean {
  return path === NODE_FILE || path.endsWith(`/${NODE_FILE}`);
}

function canBeNode(snapshot: Snapshot, path: string): boolean {
  return path.endsWith(".md") && !OUTSIDE_THE_TREE.test(path) && !isAgentFile(nameOf(path)) && !snapshot.isLink(path);
}

/** The root's README tells visitors about the repo. With frontmatter, its authors have made it a leaf. */
function isFrontPage(path: string, text: NodeText): boolean {
  return text.frontmatter === "absent" && path.toLowerCase() === "readme.md";
}

async function withoutIgnored(snapshot: Snapshot, paths: string[], onUnreadable?: OnUnreadable): Promise<string[]> {
  const [{ default: ignore }] = await Promise.all([import("ignore"), snapshot.load([IGNORE_FILE])]);
  const rules = readText(snapshot, IGNORE_FILE, onUnreadable);
  return ignore({ ignorecase: false }).add(rules).filter(paths);
}
