/** Writes a roster's tree into the project and installs it, in one plan. What is there already stays as it is. */
import { basename } from "node:path";
import type { AgentSection } from "../../../schema/generated/manifest.js";
import type { InstalledRoster } from "../../../schema/generated/output/init.js";
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import { chainTo, compareText, isWithin, joinPath } from "../../base/paths.js";
import { listOf, sameData } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { ANYONE, normalizeHandle } from "../../contracts/policy/agents.js";
import { readAgent } from "../../formats/manifest/agents.js";
import { sourceEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import { freeSourceName, projectPathFault } from "../../formats/manifest/names.js";
import { blockedPathError, write } from "../../install/disk/changes.js";
import { type Disk, holdsText } from "../../install/disk/inspect.js";
import { folderInside } from "../../install/disk/local-layer.js";
import { findProject, insideProject, type Project } from "../../install/disk/project.js";
import type { ChangeOptions } from "../../install/pipeline/plan.js";
import { reconcile } from "../../install/pipeline/reconcile.js";
import { inheritedSources, type ManifestDraft, withEdits } from "../../install/resolve/manifest-draft.js";
import { createSourceLoader } from "../../install/resolve/source-loader.js";
import type { SourceOpener } from "../../sources/open.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { defaultName } from "../../sources/specifier.js";
import type { NewFile } from "../new-files.js";
import { ownerFromGit, parseOwners } from "./owners.js";
import { agentSections, type Roster, rosterNodes } from "./roster.js";

export interface RosterOptions extends ChangeOptions {
  /** The tree's folder. Default: `context` in the project's root. */
  readonly folder?: string;
  readonly owners?: readonly string[];
}

/** Inside a scope, that scope's agents could rewrite their own duties. */
function treeFolder(project: Project, governed: readonly string[], typed: string | undefined): string {
  const folder = typed === undefined ? "context" : insideProject(project, typed);
  const scope = governed.find((other) => isWithin(other, folder) || isWithin(folder, other));
  const fault = scope === undefined ? projectPathFault(folder) : `overlaps the scope \`${scope}\``;
  if (!fault) return folder;
  throw new ContextsError("usage", `the tree's folder \`${folder}\` ${fault}`, {
    hint: "give the tree a folder of its own, such as `context`",
  });
}

async function rootOwners({ cwd }: Project, typed: readonly string[] = []): Promise<string[]> {
  const given = parseOwners(typed);
  if (!given.includes(ANYONE)) return given.length > 0 ? given : [(await ownerFromGit(cwd)) ?? "maintainer"];
  throw new ContextsError("usage", "if anyone owned the root, every agent could write outside its scope", {
    hint: "give `--owner` a person or a team",
  });
}

function absentFrom(disk: Disk, files: readonly NewFile[]): readonly NewFile[] {
  const barred = files.find(([file]) => ["barred", "other"].includes(disk.at(file).kind));
  if (barred) throw blockedPathError(disk, barred[0]);
  return files.filter(([file]) => disk.at(file).kind === "absent");
}

/** `folder` is what the source has already, if it exists. */
function withPendingFiles(folder: Snapshot | undefined, files: ReadonlyMap<string, string>): Snapshot {
  return {
    paths: [...new Set([...(folder?.paths ?? []), ...files.keys()])].sort(compareText),
    has: (path) => files.has(path) || (folder?.has(path) ?? false),
    isLink: (path) => folder?.isLink(path) ?? false,
    leadsTo: (path) => (files.has(path) ? path : folder?.leadsTo?.(path)),
    load: async (paths) => folder?.load(paths),
    read: (path, limit) => (folder && !files.has(path) ? folder.read(path, limit) : Buffer.from(files.get(path) ?? "")),
  };
}

/** The project as it will be, with the tree's new nodes and the scopes' folders. */
function withPendingTree(
  draft: ManifestDraft,
  tree: string,
  files: readonly NewFile[],
  folders: readonly string[],
  options: ChangeOptions,
): ManifestDraft {
  const { project, disk, loader } = draft;
  const nodes = new Map(
    files.flatMap(([file, text]) => (isWithin(tree, file) ? [[file.slice(tree.length + 1), text]] : [])),
  );
  const open: SourceOpener["open"] = async (address, pin) => {
    if (folderInside(project.root, address, pin) !== tree) return loader.opener.open(address, pin);
    const present = disk.folder(tree) === "present" ? await loader.opener.open(address, pin) : undefined;
    return withPendingFiles(present, nodes);
  };
  const made = new Set(folders.flatMap(chainTo).filter((folder) => disk.folder(folder) === "absent"));
  return {
    ...draft,
    disk: { ...disk, folder: (folder) => (made.has(folder) ? "present" : disk.folder(folder)) },
    loader: createSourceLoader(project, options, { ...loader.opener, open }),
  };
}

function treeEdits(draft: ManifestDraft, tree: string): ManifestEdit[] {
  const { sources } = draft.manifest;
  if (Object.values(sources).some((request) => folderInside(draft.project.root, request, {}) === tree)) return [];
  const url = `./${tree}`;
  const taken = [...Object.keys(sources), ...inheritedSources(draft).keys()];
  return sourceEdits(freeSourceName(defaultName(url), taken), { url });
}

function keptFindings(names: readonly string[]): Finding[] {
  if (names.length === 0) return [];
  const message = `kept what was there already: ${quoteAll(names)}`;
  return [{ code: "kept", severity: "note", message, hint: "to have one written anew, delete it and run this again" }];
}

export async function installRoster(roster: Roster, options: RosterOptions): Promise<InstalledRoster> {
  const project = findProject(options);
  const governed = roster.scopes.flatMap(({ folders }) => folders);
  const tree = treeFolder(project, governed, options.folder);
  const nodes = rosterNodes(roster, basename(project.root), await rootOwners(project, options.owners));
  const files = [...nodes.map(([file, text]): NewFile => [joinPath(tree, file), text]), ...roster.files];
  const sections = agentSections(roster);
  let kept: string[] = [];

  async function prepare(start: ManifestDraft): Promise<ManifestDraft> {
    const { disk, manifest } = start;
    const declared = new Map(Object.entries(manifest.agents).map(([id, settings]) => [normalizeHandle(id), settings]));
    const differs = (id: string, section: AgentSection): boolean =>
      declared.has(id) && !sameData(declared.get(id), readAgent(section));
    const isEdited = ([file, text]: NewFile): boolean =>
      disk.at(file).kind !== "absent" && !holdsText(disk.at(file), { sha256: sha256(text) });
    kept = [
      ...files.filter(isEdited).map(([file]) => file),
      ...sections.filter(([id, section]) => differs(id, section)).map(([id]) => `agents.${id}`),
    ];
    const edits = treeEdits(start, tree);
    const added = sections.flatMap(([id, value]) => (declared.has(id) ? [] : { keys: ["agents", id], value }));
    return withEdits(withPendingTree(start, tree, absentFrom(disk, files), governed, options), [...edits, ...added]);
  }

  const installed = await reconcile(project, options, {
    command: "add",
    prepare,
    more: (disk) =>
      absentFrom(disk, files).map(([file, content]) => write(disk, "content", file, { kind: "file", content })),
    review: async (_, summary) => ({ ...summary, findings: [...(summary.findings ?? []), ...keptFindings(kept)] }),
  });
  return { tree, installed, agents: sections.map(([id, { requires }]) => ({ id, requires: listOf(requires) })) };
}
