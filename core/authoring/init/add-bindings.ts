/** Adds as sources the trees that first-tree has bound a project to. */
import type { InitResult } from "../../../schema/generated/output/init.js";
import type { Project } from "../../install/disk/project.js";
import { identifySource } from "../../install/resolve/identify.js";
import { openManifestDraft } from "../../install/resolve/manifest-draft.js";
import { createSourceLoader } from "../../install/resolve/source-loader.js";
import { withoutCredentials } from "../../sources/specifier.js";
import type { SaveOptions } from "../save.js";
import type { Binding } from "./bindings.js";

type AddSource = (address: Omit<Binding, "file">) => Promise<InitResult["bindings"][number]["added"]>;

/** A tree that the manifest has already is left at its pin. */
export async function addBindings(
  project: Project,
  bindings: Binding[],
  options: SaveOptions,
  add: AddSource,
): Promise<InitResult> {
  const atRoot = { ...project, cwd: project.root };
  const bound: InitResult["bindings"] = [];
  for (const { file, ...address } of bindings) {
    const draft = await openManifestDraft(atRoot, createSourceLoader(atRoot, options));
    const added = (await identifySource(draft, address)).isNew ? await add(address) : undefined;
    bound.push({ file, source: withoutCredentials(address.source), added });
  }
  const changes = new Map(bound.flatMap(({ added }) => added?.changes ?? []).map((change) => [change.path, change]));
  return { applied: !options.dryRun, changes: [...changes.values()], bindings: bound, findings: [] };
}
