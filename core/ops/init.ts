import path from "node:path";
import type { InitResult } from "../../schema/generated/output/init.js";
import type { Finding } from "../../schema/generated/output.js";
import { type Binding, findBindings } from "../authoring/init/bindings.js";
import { ownerFromGit, parseOwners } from "../authoring/init/owners.js";
import type { Side, Stack } from "../authoring/init/stacks.js";
import { starterNodes } from "../authoring/init/starter.js";
import { INSTALL_VARIABLE, workflowFile, workflowPath } from "../authoring/init/workflow.js";
import { manifestFile } from "../authoring/new-files.js";
import { type SaveOptions, saveFiles } from "../authoring/save.js";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import { ANYONE } from "../contracts/policy/agents.js";
import { MANIFEST_NAME, MANIFEST_NAMES } from "../formats/manifest/manifest.js";
import { NODE_FILE } from "../formats/tree/tree.js";
import { inspect } from "../install/disk/inspect.js";
import { findProject, type Project } from "../install/disk/project.js";
import { findCheckout } from "../sources/git/checkout.js";
import { withoutCredentials } from "../sources/specifier.js";

export interface InitOptions extends SaveOptions {
  /** Start a tree in this folder, whatever the project is bound to. */
  readonly folder?: string;
  /** Default: the user that git is set up for. */
  readonly owners?: readonly string[];
  /** What the workflow gives `npm install` to get this tool. */
  readonly install?: string;
  /** Write and install a roster of agents. The one template is `fullstack`, and `folder` defaults to `context`. */
  readonly template?: string;
  /** The template's stacks, as people spell them. */
  readonly client?: string;
  readonly backend?: string;
  /** Lets a person pick a stack that these options leave open. Returns its id. */
  readonly chooseStack?: (side: string, stacks: readonly { id: string; title: string }[]) => Promise<string>;
  /** Register the repo in this folder under `repositories`. Of its settings, those that are absent stay as they are. */
  readonly repo?: string;
  readonly role?: string;
  readonly hints?: readonly string[];
  readonly test?: string;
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

/** A tree that the manifest has already is left at its pin. */
async function addBindings(project: Project, bindings: readonly Binding[], options: InitOptions): Promise<InitResult> {
  const [{ add }, { identifySource }, { createSourceLoader }, { openManifestDraft }] = await Promise.all([
    import("./add.js"),
    import("../install/resolve/identify.js"),
    import("../install/resolve/source-loader.js"),
    import("../install/resolve/manifest-draft.js"),
  ]);
  const atRoot = { ...project, cwd: project.root };
  const bound: InitResult["bindings"] = [];
  for (const { file, ...address } of bindings) {
    const { isNew } = await identifySource(
      await openManifestDraft(atRoot, createSourceLoader(atRoot, options)),
      address,
    );
    const added = isNew ? await add({ ...options, ...address, cwd: project.root }) : undefined;
    bound.push({ file, source: withoutCredentials(address.source), added });
  }
  const changes = new Map(bound.flatMap(({ added }) => added?.changes ?? []).map((change) => [change.path, change]));
  return { applied: !options.dryRun, changes: [...changes.values()], bindings: bound, findings: [] };
}

/** Writes what is absent, and no nodes into a tree that has its root. */
async function startTree({ cwd }: Project, options: InitOptions): Promise<InitResult> {
  const folder = path.resolve(cwd, options.folder ?? ".");
  const { top = folder, prefix = "." } = findCheckout(folder) ?? {};
  const disk = inspect(top);
  const lacks = (file: string): boolean => ["absent", "barred"].includes(disk.at(file).kind);
  const given = parseOwners(options.owners ?? []);
  const owners = given.length > 0 ? given : [(await ownerFromGit(cwd)) ?? ANYONE];

  const isNew = lacks(joinPath(prefix, NODE_FILE));
  const inTree = isNew ? starterNodes(path.basename(folder), owners) : [];
  if (MANIFEST_NAMES.every((name) => lacks(joinPath(prefix, name)))) {
    inTree.unshift([MANIFEST_NAME, manifestFile(folder)]);
  }
  const workflow = workflowPath(prefix);
  const files: [string, string][] = [
    [workflow, workflowFile(prefix, options.install)],
    ...inTree.map(([file, text]): [string, string] => [joinPath(prefix, file), text]),
  ];
  const findings = [
    ...(isNew && given.length === 0 && owners.includes(ANYONE) ? [NO_OWNER] : []),
    ...(lacks(workflow) && !options.install ? [NO_INSTALL] : []),
  ];
  const saved = await saveFiles(
    disk,
    files.filter(([file]) => lacks(file)),
    options,
  );
  return { ...saved, ...(isNew && { owners }), bindings: [], findings };
}

async function applyTemplate(options: InitOptions): Promise<InitResult> {
  if (options.template?.toLowerCase().replace(/[- ]/, "") !== "fullstack") {
    throw new ContextsError("usage", `there is no template \`${options.template}\``, { hint: "use `fullstack`" });
  }
  const [{ findStack, stacksOf }, { fullstackRoster }, { installRoster }] = await Promise.all([
    import("../authoring/init/stacks.js"),
    import("../authoring/init/fullstack.js"),
    import("../authoring/init/install-roster.js"),
  ]);
  const stackOf = async (side: Side): Promise<Stack> =>
    findStack(side, options[side] ?? (await options.chooseStack?.(side, stacksOf(side))));
  const roster = await installRoster(fullstackRoster(await stackOf("client"), await stackOf("backend")), options);
  const { applied, changes, findings } = roster.installed;
  return { applied, changes, roster, bindings: [], findings };
}

/** An option that the chosen kind of `init` has no use for is a mistake, and must not start a tree. */
function refuseUnusedOptions(options: InitOptions): void {
  const given = (...names: (keyof InitOptions)[]): string | undefined =>
    names.find((name) => options[name] !== undefined);
  const flagOf = (name: string): string =>
    name === "folder" ? "a folder" : `\`--${name.replace("owners", "owner")}\``;
  const rules: [applies: boolean, stray: string | undefined, fault: string][] = [
    [options.template === undefined, given("client", "backend"), "needs `--template fullstack`"],
    [options.repo === undefined, given("role", "hints", "test"), "needs `--repo <path>`"],
    [options.repo !== undefined, given("template", "folder", "owners", "install"), "does not go with `--repo`"],
    [options.template !== undefined, given("install"), "does not go with `--template`"],
  ];
  for (const [applies, stray, fault] of rules) {
    if (!applies || !stray) continue;
    throw new ContextsError("usage", `${flagOf(stray)} ${fault}`, { hint: "see `contexts init --help`" });
  }
}

/**
 * Starts a tree, or in a project that first-tree has bound to trees, adds those as sources. `template` and `repo` each
 * do their own work in place of that.
 */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  refuseUnusedOptions(options);
  if (options.template !== undefined) return await applyTemplate(options);
  const project = findProject(options);
  if (options.repo !== undefined) {
    const { registerRepository } = await import("../authoring/register-repository.js");
    return { ...(await registerRepository(project, options.repo, options)), bindings: [], findings: [] };
  }
  const bindings = options.folder === undefined ? findBindings(project.root) : [];
  return bindings.length > 0 ? await addBindings(project, bindings, options) : await startTree(project, options);
}
