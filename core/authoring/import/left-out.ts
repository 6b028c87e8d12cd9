/** The folders whose instruction files are not the project's own, and the paths that the user excludes. */
import path from "node:path";
import ignore from "ignore";
import { chainTo, joinPath, nameOf, parentOf } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { anyFileIn } from "../../formats/codeowners/pattern.js";
import type { Project } from "../../install/disk/project.js";
import { isTop } from "../../sources/git/checkout.js";
import { git, joinPaths } from "../../sources/git/command.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { foldersOf } from "../folders.js";

export interface LeftOut {
  /** The topmost folder or the file that the reason is about. */
  readonly path: string;
  readonly reason: string;
}

/** Takes a file, or with `anyFileIn` a folder. */
export type FindLeftOut = (file: string) => LeftOut | undefined;

const VENDORED = /^(?:_?vendor(?:ed)?|(?:third|3rd)[-_]?party|node_modules|bower_components|site-packages|Pods)$/;
const TEMPLATE = /^(?:.+[-_.])?templates?$|^templates?[-_]|\{\{.*\}\}/i;
/** Such a folder may have instructions of the project's, but those in its subfolders are a test's input. */
const TEST_DATA = /^(?:fixtures|__fixtures__|testdata)$/;
/** A file that says what its folder is. */
const MARKERS = {
  "SKILL.md": "it is a skill",
  ".gitrepo": "it is another repo",
  "cookiecutter.json": "it is a template",
  "copier.yml": "it is a template",
  "copier.yaml": "it is a template",
};

/** What `linguist-vendored` in `.gitattributes` says of each folder's files, where it says anything. */
async function readVendored({ checkout }: Project, folders: Iterable<string>): Promise<Map<string, boolean>> {
  const input = joinPaths([...folders].map(anyFileIn));
  const output =
    checkout && (await git(checkout.folder, ["check-attr", "-z", "--stdin", "linguist-vendored"], { input }).tryText());
  const records = [...(output ?? "").matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  return new Map(
    records.flatMap(([, file = "", value]) =>
      value === "unspecified" ? [] : [[parentOf(file), value !== "unset" && value !== "false"] as const],
    ),
  );
}

/** `exclude` are patterns as in a `.gitignore` at the project's root. */
export function excludedBy(exclude: readonly string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false }).add(exclude.map((pattern) => pattern.replace(/^\.\//, "/")));
  return (file) => rules.ignores(file);
}

export async function findLeftOut(project: Project, snapshot: Snapshot, exclude: string[]): Promise<FindLeftOut> {
  const isExcluded = excludedBy(exclude);
  const vendored = await readVendored(project, foldersOf(snapshot.paths));

  function reasonFor(folder: string): string | null {
    const name = nameOf(folder);
    if (isExcluded(`${folder}/`)) return "`--exclude` names it";
    if (vendored.get(folder) ?? VENDORED.test(name)) return "it is vendored";
    if (isTop(path.join(project.root, folder))) return "it is another repo";
    if (TEMPLATE.test(name)) return "it is a template";
    if (TEST_DATA.test(nameOf(parentOf(folder)))) return "it is test data";
    return Object.entries(MARKERS).find(([marker]) => snapshot.has(joinPath(folder, marker)))?.[1] ?? null;
  }

  const reasons = new Map<string, string | null>();
  return (file) => {
    for (const folder of chainTo(parentOf(file)).slice(1)) {
      const reason = getOrAdd(reasons, folder, reasonFor);
      if (reason) return { path: folder, reason };
    }
    return isExcluded(file) ? { path: file, reason: "`--exclude` names it" } : undefined;
  };
}
