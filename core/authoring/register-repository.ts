/** Registers a repo under the manifest's `repositories`. */
import path from "node:path";
import type { RegisteredRepository } from "../../schema/generated/output/init.js";
import { ContextsError } from "../base/error.js";
import { isFolder, statOf } from "../base/files.js";
import { suggest } from "../base/suggest.js";
import { editManifest } from "../formats/manifest/edit.js";
import { loadManifest } from "../formats/manifest/load.js";
import type { ListedRepository } from "../formats/manifest/repositories.js";
import { inspect } from "../install/disk/inspect.js";
import { findProject, type Project, readManifest, WORKSPACE_FILE } from "../install/disk/project.js";
import { realFolder } from "../install/fleet/workspace.js";
import type { Checkout } from "../sources/git/checkout.js";
import { git } from "../sources/git/command.js";
import { defaultBranch } from "../sources/git/history.js";
import { canonicalUrl } from "../sources/identity.js";
import { fromProject, parseLocation, withoutCredentials } from "../sources/specifier.js";
import { manifestFile } from "./new-files.js";
import { type Saved, type SaveOptions, saveFiles } from "./save.js";

export interface RepositorySettings extends SaveOptions {
  readonly role?: string;
  readonly hints?: readonly string[];
  readonly test?: string;
}

const ROLES: readonly string[] = ["application", "service", "library", "metaspecs", "specs-provider"];

function findRepository({ cwd }: Project, typed: string): Project {
  const folder = path.resolve(cwd, typed);
  if (typed === "" || !isFolder(folder)) {
    throw new ContextsError("usage", `there is no folder \`${typed}\``, {
      hint: "clone the repo, then name its folder",
    });
  }
  const repository = findProject({ cwd: folder });
  if (repository.root === repository.cwd) return repository;
  throw new ContextsError("usage", `\`${typed}\` is only a part of \`${repository.root}\``, {
    hint: "name the top of a repo",
  });
}

/** Any other word is a role too, but a slip in `metaspecs` would have plans count the specs as code. */
function roleOf(typed: string | undefined): string | undefined {
  const role = typed?.trim().toLowerCase();
  const hint = role && !ROLES.includes(role) ? suggest(role, ROLES) : undefined;
  if (hint) throw new ContextsError("usage", `there is no role \`${typed}\``, { hint });
  return role;
}

/** As it is written in git's settings, since `insteadOf` rules differ from one machine to the next. */
async function originOf(root: string, checkout: Checkout): Promise<string | undefined> {
  const [url] = await git(checkout, ["config", "remote.origin.url"]).lines();
  if (!url) return undefined;
  const isPath = !url.includes(":") || parseLocation(url).kind === "folder";
  return isPath ? fromProject(root, path.resolve(checkout.top, url)) : withoutCredentials(url);
}

async function mainBranchOf(checkout: Checkout): Promise<string | undefined> {
  const ref = (await defaultBranch(checkout)) ?? (await git(checkout, ["symbolic-ref", "HEAD"]).lines())[0];
  return ref?.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
}

/** The entry for this folder, or one of its name whose own folder is gone. */
function entryFor(root: string, listed: readonly ListedRepository[], folder: string): ListedRepository | undefined {
  const folderOf = (entry: ListedRepository): string => realFolder(path.resolve(root, entry.path));
  return (
    listed.find((entry) => folderOf(entry) === folder) ??
    listed.find((entry) => entry.id === path.basename(folder) && !isFolder(folderOf(entry)))
  );
}

/** The folder's name, after as many of the names above it as make it new. */
function freeId(listed: readonly ListedRepository[], folder: string): string {
  const names = folder.split(path.sep).filter(Boolean);
  const ids = names.map((_, depth) => names.slice(-depth - 1).join("-"));
  return ids.find((id) => listed.every((entry) => entry.id !== id)) ?? folder;
}

export async function registerRepository(
  project: Project,
  typed: string,
  settings: RepositorySettings,
): Promise<Saved & { repository: RegisteredRepository }> {
  const { root } = project;
  const { root: folder, checkout } = findRepository(project, typed);
  const disk = inspect(root);
  const { name, text, manifest } = await readManifest(project);
  // Seen now, so that an edit made while git is asked is noticed and not overwritten.
  disk.at(name);
  if (!manifest?.repositories && [root, project.cwd].some((place) => statOf(path.join(place, WORKSPACE_FILE)))) {
    throw new ContextsError("usage", `\`${WORKSPACE_FILE}\` lists the repos here, and \`repositories\` would hide it`, {
      hint: `add the repo to \`${WORKSPACE_FILE}\``,
    });
  }
  const listed = manifest?.repositories ?? [];
  const entry = entryFor(root, listed, folder);
  const id = entry?.id ?? freeId(listed, folder);
  const origin = checkout && (await originOf(root, checkout));
  const hints = settings.hints?.flatMap((list) => list.split(",")).flatMap((hint) => hint.trim() || []);
  const relative = fromProject(root, folder);
  const values = {
    path: entry && isFolder(path.resolve(root, entry.path)) ? undefined : relative,
    url: origin && entry?.url && canonicalUrl(entry.url) === canonicalUrl(origin) ? undefined : origin,
    // A team may work on another branch than the remote's default, and say so here.
    mainBranch: entry?.mainBranch ?? (checkout && (await mainBranchOf(checkout))),
    role: roleOf(settings.role),
    hints: hints && [...new Set(hints)],
    test: settings.test,
  };
  const edits = Object.entries(values).flatMap(([key, value]) =>
    value === undefined ? [] : { keys: ["repositories", id, key], value: value.length > 0 ? value : undefined },
  );
  const edited = editManifest(text ?? manifestFile(root), edits);
  await loadManifest(name, edited, "project");
  const saved = await saveFiles(disk, edited === text ? [] : [[name, edited]], settings);
  return { ...saved, repository: { id, path: relative, isNew: !entry } };
}
