/** Which manifests a package manager's lockfile covers. Whoever may change a dependency must be able to lock it. */
import { chainTo, joinPath, nameOf, parentOf, relativePath } from "../../base/paths.js";
import { append, getOwn } from "../../base/records.js";

interface LockfileFormat {
  readonly manifests: readonly string[];
  /** Set if it also locks packages in folders below: `listed` if it has their paths, and `unlisted` if not. */
  readonly workspace?: "listed" | "unlisted";
}

const NODE = ["package.json"];
const PYTHON = ["pyproject.toml"];

const FORMATS: Readonly<Record<string, LockfileFormat>> = {
  "package-lock.json": { manifests: NODE, workspace: "listed" },
  "npm-shrinkwrap.json": { manifests: NODE, workspace: "listed" },
  "pnpm-lock.yaml": { manifests: NODE, workspace: "listed" },
  "yarn.lock": { manifests: NODE, workspace: "unlisted" },
  "bun.lock": { manifests: NODE, workspace: "listed" },
  "bun.lockb": { manifests: NODE, workspace: "unlisted" },
  "deno.lock": { manifests: ["deno.json", "deno.jsonc", ...NODE], workspace: "listed" },
  "uv.lock": { manifests: PYTHON, workspace: "listed" },
  "poetry.lock": { manifests: PYTHON, workspace: "listed" },
  "pdm.lock": { manifests: PYTHON, workspace: "unlisted" },
  "pixi.lock": { manifests: ["pixi.toml", ...PYTHON], workspace: "listed" },
  "Pipfile.lock": { manifests: ["Pipfile"] },
  "Cargo.lock": { manifests: ["Cargo.toml"], workspace: "unlisted" },
  "go.sum": { manifests: ["go.mod"] },
  "go.work.sum": { manifests: ["go.work", "go.mod"], workspace: "unlisted" },
  "Gemfile.lock": { manifests: ["Gemfile"], workspace: "listed" },
  "composer.lock": { manifests: ["composer.json"], workspace: "listed" },
  "MODULE.bazel.lock": { manifests: ["MODULE.bazel"], workspace: "unlisted" },
  "gradle.lockfile": { manifests: ["build.gradle", "build.gradle.kts"] },
  "mix.lock": { manifests: ["mix.exs"], workspace: "unlisted" },
  "pubspec.lock": { manifests: ["pubspec.yaml"], workspace: "unlisted" },
  "Package.resolved": { manifests: ["Package.swift"] },
  "Podfile.lock": { manifests: ["Podfile"] },
  "flake.lock": { manifests: ["flake.nix"] },
};

/** By the path of a lockfile, the manifests of its workspace's members. All paths are from the project's root. */
export type Workspaces = Readonly<Record<string, readonly string[]>>;

const formatOf = (path: string): LockfileFormat | undefined => getOwn(FORMATS, nameOf(path));

/** None unless the path is a lockfile. The manifests beside it count even if they are yet to be written. */
export function manifestsCoveredBy(path: string, workspaces: Workspaces | undefined): string[] {
  const beside = formatOf(path)?.manifests.map((name) => joinPath(parentOf(path), name)) ?? [];
  return [...beside, ...(getOwn(workspaces, path) ?? [])];
}

/** The lockfiles that are nearest above a manifest. A Go module has a `go.sum` of its own even in a workspace. */
function lockfilesAbove(manifest: string, names: readonly string[], files: ReadonlySet<string>): string[] {
  const inFolder = (folder: string): string[] =>
    names.map((name) => joinPath(folder, name)).filter((path) => files.has(path));
  const nearest = chainTo(parentOf(manifest)).findLast((folder) => inFolder(folder).length > 0);
  return nearest === undefined || nearest === parentOf(manifest) ? [] : inFolder(nearest);
}

/** A manifest that a lockfile could list and does not, such as a test's fixture, is no member. */
function listedIn(lockfile: string, text: string, manifests: readonly string[]): string[] {
  const words = new Set(text.split(/["':\s]+(?:\.\/)?/));
  const isListed = (folder: string): boolean => (/\s/.test(folder) ? text.includes(folder) : words.has(folder));
  return manifests.filter((manifest) => isListed(relativePath(parentOf(lockfile), parentOf(manifest))));
}

/** `read` gives the text of some of the `paths`, in their order. */
export async function findWorkspaces(
  paths: readonly string[],
  read: (paths: readonly string[]) => Promise<string[]>,
): Promise<Workspaces> {
  const lockfileNames = new Map<string, string[]>();
  for (const [name, { manifests, workspace }] of Object.entries(FORMATS)) {
    for (const manifest of workspace ? manifests : []) append(lockfileNames, manifest, name);
  }
  const lockfiles = new Set(paths.filter(formatOf));
  const members = new Map<string, string[]>();
  for (const path of paths) {
    const names = lockfileNames.get(nameOf(path));
    for (const lockfile of names ? lockfilesAbove(path, names, lockfiles) : []) append(members, lockfile, path);
  }
  const listing = [...members].filter(([lockfile]) => formatOf(lockfile)?.workspace === "listed");
  const texts = await read(listing.map(([lockfile]) => lockfile));
  for (const [index, [lockfile, below]] of listing.entries()) {
    members.set(lockfile, listedIn(lockfile, texts[index] ?? "", below));
  }
  return Object.fromEntries(members);
}
