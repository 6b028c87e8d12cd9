/** The trees that first-tree, in any of its generations, has bound a project to. */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { decodeText } from "../../base/text.js";
import { readLocalLayer } from "../../install/disk/local-layer.js";

export interface Binding {
  /** The file that says so. */
  readonly file: string;
  /** As `add` takes them. */
  readonly source: string;
  readonly path?: string;
}

const TREES_FILE = ".context-tree.json";
const STATE_FILE = ".first-tree/source.json";
/** A lock of version 2 moved the project's own text to the last two. */
const BLOCK_FILES = ["AGENTS.md", "CLAUDE.md", "AGENTS.project.md", "CLAUDE.project.md"];
const BEGIN = "<!-- BEGIN FIRST-TREE-SOURCE-INTEGRATION -->";
const END = "<!-- END FIRST-TREE-SOURCE-INTEGRATION -->";

function unreadable(file: string, fault: string): ContextsError {
  return new ContextsError("invalid-source", `\`${file}\` ${fault}`, {
    hint: "correct it, or name the tree yourself with `contexts add <source>`",
  });
}

function readText(root: string, file: string): string | undefined {
  const found = readLocalLayer(root, file);
  return "fault" in found ? undefined : decodeText(file, found.bytes);
}

function readJson(root: string, file: string): unknown {
  const text = readText(root, file);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw unreadable(file, "is not valid JSON");
  }
}

function valueAt(data: unknown, key: string): unknown {
  return typeof data === "object" && data !== null ? Reflect.get(data, key) : undefined;
}

function textAt(data: unknown, key: string): string | undefined {
  const value = valueAt(data, key);
  return typeof value === "string" && value !== "" ? value : undefined;
}

function fromTreesFile(root: string): Binding[] {
  const data = readJson(root, TREES_FILE);
  const trees = data === undefined ? [] : valueAt(data, "trees");
  if (!Array.isArray(trees)) throw unreadable(TREES_FILE, "has no list of `trees`");
  return trees.map((tree, index) => {
    const [kind, repository, folder, ref] = ["kind", "repository", "path", "ref"].map((key) => textAt(tree, key));
    if (kind === "directory" && folder) return { file: TREES_FILE, source: path.resolve(root, folder) };
    if (kind === "git" && repository) {
      return { file: TREES_FILE, source: repository + (ref ? `#${ref}` : ""), path: folder };
    }
    throw unreadable(TREES_FILE, `names neither a git repository nor a directory as tree ${index + 1}`);
  });
}

/** A binding whose tree is not published yet has no `source`. */
function fromBlock(root: string, file: string): Partial<Binding>[] {
  const block = readText(root, file)?.split(BEGIN)[1]?.split(END)[0];
  if (block === undefined) return [];
  const address = (key: string): string | undefined =>
    new RegExp(`^FIRST-TREE-TREE-REPO-${key}:[ \\t]*[\`<]?([^\\s\`<>]+)[\`>]?[ \\t]*$`, "m").exec(block)?.[1];
  return [{ file, source: [address("URL"), address("SLUG")].find((value) => value && /[/:]/.test(value)) }];
}

function fromStateFile(root: string): Partial<Binding>[] {
  const tree = valueAt(readJson(root, STATE_FILE), "tree");
  const folder = textAt(tree, "localPath");
  if (!tree) return [];
  return [{ file: STATE_FILE, source: textAt(tree, "remoteUrl") ?? (folder && path.resolve(root, folder)) }];
}

/** The newest format that is there counts. */
export function findBindings(root: string): Binding[] {
  const trees = fromTreesFile(root);
  if (trees.length > 0) return trees;
  const older = [...BLOCK_FILES.flatMap((file) => fromBlock(root, file)), ...fromStateFile(root)];
  const { file, source } = older.find((binding) => binding.source) ?? older[0] ?? {};
  if (!file) return [];
  if (!source) throw unreadable(file, "binds this project to a tree, but does not say where the tree is");
  return [{ file, source }];
}
