/** Starts a new tree: its first nodes, its manifest and its workflow. */
import path from "node:path";
import type { InitResult } from "../../../schema/generated/output/init.js";
import type { Finding } from "../../../schema/generated/output.js";
import { joinPath } from "../../base/paths.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { MANIFEST_NAME, MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { inspect } from "../../install/disk/inspect.js";
import type { Project } from "../../install/disk/project.js";
import { findCheckout } from "../../sources/git/checkout.js";
import { manifestFile, type NewFile, nodeFile } from "../new-files.js";
import { type SaveOptions, saveFiles } from "../save.js";
import { ownerFromGit, parseOwners } from "./owners.js";
import { INSTALL_VARIABLE, workflowFile, workflowPath } from "./workflow.js";

export interface TreeOptions extends SaveOptions {
  /** Start a tree in this folder, whatever the project is bound to. */
  readonly folder?: string;
  /** Default: the user that git is set up for. */
  readonly owners?: readonly string[];
  /** What the workflow gives `npm install` to get this tool. */
  readonly install?: string;
}

const ROOT_BODY = `This tree holds the decisions and conventions that the code does not show.

- Before you change code, read the nodes that govern it: \`contexts context <path>\` prints them.
- If a node and the code disagree, tell the node's owners.`;

const MEMBERS_BODY = `# Members

The people and agents that own nodes. Each has a folder here whose \`NODE.md\` gives a \`type\` (\`human\` or \`agent\`),
a \`role\` and \`domains\`.`;

/** A team gets no member node, since we cannot know who is in it. */
export function membersNodes(domain: string, owners: readonly string[]): NewFile[] {
  const nodes = new Map<string, string>();
  for (const owner of owners.filter((name) => name !== ANYONE && !name.includes("/"))) {
    const fields = { title: owner, owners: [owner], type: "human", role: "Maintainer", domains: [domain] };
    nodes.set(`members/${owner.replace(/@.*/, "")}/${NODE_FILE}`, nodeFile(fields, "Owns the root of this tree."));
  }
  const index = nodeFile({ title: "Members", description: "Who owns what", owners: [] }, MEMBERS_BODY);
  return [...nodes, [`members/${NODE_FILE}`, index]];
}

const NO_OWNER: Finding = {
  code: "no-owner",
  severity: "note",
  message: "git has no `github.user` or `user.email`, so anyone owns the tree",
  hint: `name its \`owners\` in \`${NODE_FILE}\``,
};

const NO_INSTALL: Finding = {
  code: "no-install",
  severity: "note",
  message: "`contexts` is not on the npm registry, so the workflow must be told where to get it",
  hint: `set the repository variable \`${INSTALL_VARIABLE}\` to its git or tarball URL`,
};

/** Writes what is absent, and no nodes into a tree that has its root. */
export async function startTree({ cwd }: Project, options: TreeOptions): Promise<InitResult> {
  const folder = path.resolve(cwd, options.folder ?? ".");
  const { top = folder, prefix = "." } = findCheckout(folder) ?? {};
  const disk = inspect(top);
  const lacks = (file: string): boolean => ["absent", "barred"].includes(disk.at(file).kind);
  const given = parseOwners(options.owners ?? []);
  const owners = given.length > 0 ? given : [(await ownerFromGit(cwd)) ?? ANYONE];

  const isNew = lacks(joinPath(prefix, NODE_FILE));
  const title = path.basename(folder);
  // The root comes last: once it is there, the folder counts as a tree and gets no more nodes.
  const inTree: NewFile[] = isNew
    ? [...membersNodes(title, owners), [NODE_FILE, nodeFile({ title, owners }, ROOT_BODY)]]
    : [];
  if (MANIFEST_NAMES.every((name) => lacks(joinPath(prefix, name)))) {
    inTree.unshift([MANIFEST_NAME, manifestFile(folder)]);
  }
  const workflow = workflowPath(prefix);
  const files: NewFile[] = [
    [workflow, workflowFile(prefix, options.install)],
    ...inTree.map(([file, text]): NewFile => [joinPath(prefix, file), text]),
  ];
  const findings = [
    ...(isNew && given.length === 0 && owners.includes(ANYONE) ? [NO_OWNER] : []),
    ...(lacks(workflow) && !options.install ? [NO_INSTALL] : []),
  ];
  const absent = files.filter(([file]) => lacks(file));
  return { ...(await saveFiles(disk, absent, options)), ...(isNew && { owners }), bindings: [], findings };
}
