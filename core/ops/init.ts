import type { InitResult } from "../../schema/generated/output/init.js";
import { findBindings } from "../authoring/init/bindings.js";
import type { TemplateOptions } from "../authoring/init/fullstack.js";
import { startTree } from "../authoring/init/starter.js";
import type { RepositorySettings } from "../authoring/register-repository.js";
import { ContextsError } from "../base/error.js";
import { findProject } from "../install/disk/project.js";

export interface InitOptions extends TemplateOptions, RepositorySettings {
  /** Register the repo in this folder under `repositories`. Of its settings, those that are absent stay as they are. */
  readonly repo?: string;
}

/** An option that the chosen kind of `init` has no use for is a mistake, and must not start a tree. */
function refuseUnusedOptions(options: InitOptions): void {
  const given = (...names: (keyof InitOptions)[]): string | undefined =>
    names.find((name) => options[name] !== undefined);
  const flagOf = (name: string): string =>
    name === "folder" ? "a folder" : `\`--${name.replace("owners", "owner")}\``;
  const rules: [applies: boolean, unused: string | undefined, fault: string][] = [
    [options.template === undefined, given("client", "backend"), "needs `--template fullstack`"],
    [options.repo === undefined, given("role", "hints", "test"), "needs `--repo <path>`"],
    [options.repo !== undefined, given("template", "folder", "owners", "install"), "does not go with `--repo`"],
    [options.template !== undefined, given("install"), "does not go with `--template`"],
  ];
  for (const [applies, unused, fault] of rules) {
    if (!applies || !unused) continue;
    throw new ContextsError("usage", `${flagOf(unused)} ${fault}`, { hint: "see `contexts init --help`" });
  }
}

/**
 * Starts a tree, or in a project that first-tree has bound to trees, adds those as sources. `template` and `repo` each
 * do their own work in place of that.
 */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  refuseUnusedOptions(options);
  if (options.template !== undefined) return (await import("../authoring/init/fullstack.js")).applyTemplate(options);
  const project = findProject(options);
  if (options.repo !== undefined) {
    const { registerRepository } = await import("../authoring/register-repository.js");
    return { ...(await registerRepository(project, options.repo, options)), bindings: [], findings: [] };
  }
  const bindings = options.folder === undefined ? findBindings(project.root) : [];
  if (bindings.length === 0) return startTree(project, options);
  const [{ add }, { addBindings }] = await Promise.all([
    import("./add.js"),
    import("../authoring/init/add-bindings.js"),
  ]);
  return addBindings(project, bindings, options, (address) => add({ ...options, ...address, cwd: project.root }));
}
