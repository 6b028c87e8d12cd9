/** Which repos a run with `-r` covers. */
import fs from "node:fs";
import path from "node:path";
import type { OrchestrationSection } from "../../../schema/generated/manifest.js";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { pathBetween } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { decodeText } from "../../base/text.js";
import type { ListedRepository } from "../../formats/manifest/repositories.js";
import { findProject, type Project, readManifest, WORKSPACE_FILE } from "../disk/project.js";
import { type FoundRepository, repositoriesBelow } from "./discover.js";

export interface RepositoryList {
  /** The folder of the file that lists them. */
  readonly root: string;
  readonly file: string;
  readonly repositories: readonly ListedRepository[];
  readonly orchestration?: OrchestrationSection;
}

export interface WorkspaceMember extends FoundRepository {
  /** From where the user stands. */
  readonly path: string;
  /** Absent for a repo that was found by searching. */
  readonly listed?: ListedRepository;
}

export interface Workspace {
  readonly root: string;
  /** Where the user stands, absolute. */
  readonly cwd: string;
  readonly members: readonly WorkspaceMember[];
}

/** The manifest's `repositories`, or else those of a `context-manifest.json`. */
export async function readRepositoryList(project: Project): Promise<RepositoryList | undefined> {
  const { name, manifest } = await readManifest(project);
  const { repositories, orchestration } = manifest ?? {};
  if (repositories) return { root: project.root, file: name, repositories, orchestration };
  const root = [project.cwd, project.root].find((folder) => statOf(path.join(folder, WORKSPACE_FILE)));
  if (root === undefined) return undefined;
  const file = path.join(root, WORKSPACE_FILE);
  checkSize(WORKSPACE_FILE, fs.statSync(file).size, LIMITS.manifestBytes);
  const { parseContextManifest } = await import("./context-manifest.js");
  const listed = parseContextManifest(WORKSPACE_FILE, decodeText(WORKSPACE_FILE, fs.readFileSync(file)));
  return { root, file: WORKSPACE_FILE, ...listed, orchestration: { ...listed.orchestration, ...orchestration } };
}

/** With symlinks followed as far as the path exists. */
export function realFolder(folder: string): string {
  if (fs.existsSync(folder)) return fs.realpathSync.native(folder);
  const above = path.dirname(folder);
  return above === folder ? folder : path.join(realFolder(above), path.basename(folder));
}

export function listedMembers({ root, file, repositories }: RepositoryList): Omit<WorkspaceMember, "path">[] {
  if (repositories.length === 0) {
    throw new ContextsError("invalid-manifest", `\`${file}\` lists no repositories`, {
      hint: "add some under `repositories`",
    });
  }
  const members = new Map<string, ListedRepository>();
  for (const listed of repositories) {
    const folder = realFolder(path.resolve(root, listed.path));
    const other = members.get(folder);
    if (other) {
      throw new ContextsError("invalid-manifest", `${file}: \`${other.id}\` and \`${listed.id}\` are the same folder`, {
        hint: "keep one",
      });
    }
    members.set(folder, listed);
  }
  return [...members].map(([folder, listed]) => ({ folder, listed }));
}

function foundMembers({ cwd, checkout }: Project): FoundRepository[] {
  const found = [...(checkout?.top === cwd ? [{ folder: cwd }] : []), ...repositoriesBelow(cwd)];
  if (found.length > 0) return found;
  throw new ContextsError("usage", `there is no git repo in or below \`${cwd}\``, {
    hint: "run this in the folder that holds the repos, or list them under `repositories` in `contexts.yml`",
  });
}

export async function findWorkspace(session: Session): Promise<Workspace> {
  const project = findProject(session);
  const { cwd } = project;
  const list = await readRepositoryList(project);
  const members = (list ? listedMembers(list) : foundMembers(project)).map((member) => ({
    ...member,
    path: pathBetween(cwd, member.folder),
  }));
  return { root: list?.root ?? cwd, cwd, members };
}

/** An empty folder counts, as a submodule that was never initialised leaves one. */
export function isMissing({ folder, listed }: WorkspaceMember): boolean {
  if (!listed) return false;
  const stats = statOf(folder);
  return !stats || (stats.isDirectory() && fs.readdirSync(folder).length === 0);
}

export function missingError({ path: shown, listed }: WorkspaceMember): ContextsError {
  return new ContextsError("no-repo", `there is no repo at \`${shown}\``, {
    hint: listed?.url ? "clone it with `contexts install -r`" : "correct its `path`, or give it a `url` to clone",
  });
}

/** Refuses a folder that is only part of a project, since a command there would act on the project around it. */
export function projectOf(member: WorkspaceMember): Project {
  if (member.error) throw member.error;
  if (isMissing(member)) throw missingError(member);
  const project = statOf(member.folder)?.isDirectory() ? findProject({ cwd: member.folder }) : undefined;
  if (project?.root === member.folder) return project;
  throw new ContextsError("no-repo", `\`${member.path}\` is neither the top of a repo nor a project`, {
    hint: "correct its `path`",
  });
}
