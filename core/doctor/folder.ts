/** What a folder is. It may be several things at once. */

import path from "node:path";
import type { FolderKind } from "../../schema/generated/output/doctor.js";
import type { Finding } from "../../schema/generated/output.js";
import { findSource } from "../authoring/find-source.js";
import { type Binding, findBindings } from "../authoring/init/bindings.js";
import { statOf } from "../base/files.js";
import { normalizePath } from "../base/paths.js";
import { LOCK_NAME, type SourceRequest } from "../formats/lock/lock.js";
import { installsFiles, MANIFEST_NAMES, type Manifest, offersFiles } from "../formats/manifest/manifest.js";
import { NODE_FILE } from "../formats/tree/tree.js";
import { inspect } from "../install/disk/inspect.js";
import { findPrivateProject } from "../install/disk/private-project.js";
import type { Project } from "../install/disk/project.js";
import { WORKSPACE_FILE } from "../install/disk/project.js";
import { repositoriesBelow } from "../install/fleet/discover.js";
import { canonicalUrl } from "../sources/identity.js";
import { splitSpecifier, withoutCredentials } from "../sources/specifier.js";
import { type CheckOutcome, findingsOfError } from "./run-check.js";

/** Deep enough for `owner/repo`. */
const REPOSITORY_DEPTH = 2;

const UNBOUND: Finding = {
  code: "unbound",
  severity: "note",
  message: "nothing here offers or installs context",
  hint: "install some with `contexts add <source>`, or start a tree with `contexts init`",
};

function hasRepositoryBelow(folder: string): boolean {
  for (const { error } of repositoriesBelow(folder, REPOSITORY_DEPTH)) if (!error) return true;
  return false;
}

/** A manifest that does not parse still shows by its keys what it is for. */
function manifestKeys({ root }: Project): Set<string> {
  const disk = inspect(root);
  const texts = MANIFEST_NAMES.flatMap((name) => (disk.at(name).kind === "file" ? disk.read(name).toString() : []));
  return new Set(texts.flatMap((text) => text.match(/(?<=^\ufeff?)\w+(?=:)/gm) ?? []));
}

export async function kindsOf(project: Project, manifest: Manifest | undefined): Promise<FolderKind[]> {
  const { root, cwd, checkout } = project;
  const keys = manifestKeys(project);
  const has = (folder: string, name: string): boolean => statOf(path.join(folder, name)) !== undefined;
  const tests: [FolderKind, boolean][] = [
    ["source", manifest ? offersFiles(manifest) : keys.has("mappings") || keys.has("tags")],
    ["tree", has((await findSource({ cwd })).root, NODE_FILE)],
    [
      "project",
      has(root, LOCK_NAME) ||
        findPrivateProject(project) !== undefined ||
        (manifest ? installsFiles(manifest) : keys.has("sources") || keys.has("local")),
    ],
    ["workspace", has(root, WORKSPACE_FILE) || keys.has("repositories") || (!checkout && hasRepositoryBelow(root))],
  ];
  const kinds = tests.flatMap(([kind, holds]) => (holds ? kind : []));
  return kinds.length > 0 ? kinds : ["unbound"];
}

export function bindingFindings({ root }: Project, requests: readonly SourceRequest[]): Finding[] {
  function isAdded({ source, path: folder = "." }: Binding): boolean {
    const place = canonicalUrl(splitSpecifier(source, root, root).url);
    return requests.some(
      (request) => canonicalUrl(request.url) === place && (request.path ?? ".") === normalizePath(folder),
    );
  }
  try {
    return findBindings(root)
      .filter((binding) => !isAdded(binding))
      .map(({ file, source }) => ({
        code: "not-added",
        severity: "warning",
        path: file,
        message: `\`${file}\` binds this folder to the tree \`${withoutCredentials(source)}\`, which is not added`,
        hint: "add it with `contexts init`",
      }));
  } catch (thrown) {
    return findingsOfError(thrown, "warning");
  }
}

export async function checkFolder(
  project: Project,
  manifest: Manifest | undefined,
  requests: readonly SourceRequest[],
): Promise<CheckOutcome & { kinds: FolderKind[] }> {
  const kinds = await kindsOf(project, manifest);
  const bindings = bindingFindings(project, requests);
  const findings = bindings.length === 0 && kinds.includes("unbound") ? [UNBOUND] : bindings;
  return { summary: `${kinds.join(", ")} (${project.root})`, kinds, findings };
}
