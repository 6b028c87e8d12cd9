import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import { planSetup } from "../contracts/setup/plan-setup.js";
import { LOCK_NAME, type Lock } from "../formats/lock/lock.js";
import { localEdit } from "../formats/manifest/common-edits.js";
import { editManifest } from "../formats/manifest/edit.js";
import { EMPTY_MANIFEST, LOCAL, splitLocalFile } from "../formats/manifest/manifest.js";
import { commentsIn } from "../formats/manifest/yaml-data.js";
import { type Backup, backupPath, type Change, recordChange, write } from "../install/disk/changes.js";
import { compare } from "../install/disk/compare.js";
import { formerOutputs } from "../install/disk/former-outputs.js";
import { indexStateOf } from "../install/disk/index-state.js";
import { type Disk, holdsText, inspect } from "../install/disk/inspect.js";
import { readJournal } from "../install/disk/journal.js";
import { createOwnership } from "../install/disk/ownership.js";
import { findProject, type Project, readManifest } from "../install/disk/project.js";
import { readLockfile } from "../install/disk/read-lockfile.js";
import { textOutputOf } from "../install/disk/wanted-outputs.js";
import { keepText } from "../install/pipeline/keep-text.js";
import { type ChangeOptions, execute, type InstallPlan, NO_CHANGES, toInstallPlan } from "../install/pipeline/plan.js";
import { adoptedLayers } from "../install/place/adopt.js";
import { conversionChanges, withBackups } from "../install/resolve/convert.js";
import { findFolderRenames } from "../install/resolve/renames.js";

export interface ResetOptions extends ChangeOptions {
  /** Leave the installed text as plain files. */
  readonly keep?: boolean;
}

interface ResetStep {
  readonly changes: Change[];
  readonly backups: Backup[];
}

function backUp(disk: Disk, path: string, from: string, content: Buffer | string): ResetStep {
  const backup = backupPath(disk, path, from);
  return { changes: [write(disk, "keep", backup, { kind: "file", content })], backups: [{ path, backup }] };
}

/** Where an adopted layer has been deleted, the installed file may hold the last copy of its text. */
function preserveLayers(disk: Disk, lock: Lock): ResetStep[] {
  return [...lock.targets].flatMap(([folder, { adopted = [], layers, sha256, lfSha256 }]) => {
    const lost = adopted.find(
      ({ kind, value }) =>
        kind === "layer" && disk.at(value).kind === "absent" && layers.some(({ path }) => path === value),
    );
    if (!lost || disk.folder(folder) !== "present") return [];
    const path = joinPath(folder, lost.names[0] as string);
    const holder = [textOutputOf(lock, folder).path, path].find((file) =>
      holdsText(disk.at(file), { sha256, lfSha256 }),
    );
    return holder ? backUp(disk, path, holder, disk.read(holder)) : [];
  });
}

/** Takes out what `add` puts in. What the repo offers to others stays, and comments that would go are backed up. */
async function resetManifest(project: Project, disk: Disk, locks: readonly Lock[]): Promise<ResetStep> {
  const { name, text, manifest } = await readManifest(project);
  if (text === undefined || !manifest) return { changes: [], backups: [] };
  const adopted = adoptedLayers(project.root, locks);
  const left = editManifest(text, [
    ...["sources", "link_as", "mode", "commit"].map((key) => ({ keys: [key], value: undefined })),
    ...Object.entries(manifest.local).flatMap(([folder, { files }]) => {
      const kept = files.filter((file) => splitLocalFile(file).source === LOCAL && !adopted.has(file));
      return kept.length < files.length ? localEdit(folder, kept) : [];
    }),
  ]);
  const isEmpty = [EMPTY_MANIFEST.trim(), "{}"].includes(left.trim());
  const changes: Change[] = isEmpty
    ? [{ phase: "record", action: "delete", path: name }]
    : recordChange(disk, name, text, left);
  if (commentsIn(left).length === commentsIn(text).length) return { changes, backups: [] };
  const saved = backUp(disk, name, name, text);
  return { changes: [...saved.changes, ...changes], backups: saved.backups };
}

async function planReset(project: Project, options: ResetOptions): Promise<InstallPlan> {
  const disk = inspect(project.root);
  const locks = await readLockfile(project);
  const context = {
    disk,
    checkout: project.checkout,
    sparse: (await indexStateOf(project, disk)).sparse,
    isChosen: () => false,
  };
  const sides = (await findFolderRenames(context, locks.sides)).locks.map((lock) => withBackups(disk, lock));
  const journal = readJournal(project, disk, locks.text);
  // A run that was killed before it wrote a lock has left only the journal.
  const replaced = sides.length > 0 ? sides : journal;
  const [first] = replaced;
  if (!first) return { result: { ...NO_CHANGES, applied: false }, carryOut: async () => {} };

  const isOurs = createOwnership(project, disk, [...sides, ...journal]);
  const parts = [await resetManifest(project, disk, replaced), ...(options.keep ? [] : preserveLayers(disk, first))];
  const [changes, backups] = [parts.flatMap((part) => part.changes), parts.flatMap((part) => part.backups)];
  const lockDeletion: Change[] = locks.text === undefined ? [] : [{ phase: "end", action: "delete", path: LOCK_NAME }];
  const targets = new Set(replaced.flatMap((lock) => [...lock.targets.keys()]));
  const leaving = await compare({ disk, wanted: [], former: formerOutputs(disk, { replaced, journal }), isOurs });
  const kept = options.keep ? keepText(disk, leaving) : { differences: leaving, changes: [] };
  return toInstallPlan({
    project,
    disk,
    command: "reset",
    edits: options.force ? "set-aside" : "keep",
    replaced,
    differences: kept.differences,
    contents: new Map(),
    more: [...kept.changes, ...changes, ...conversionChanges(disk, locks), ...lockDeletion],
    summary: { backups, targets: [...targets].map((target) => ({ target, change: "removed" })) },
  });
}

/** Hooks that outlived the lock would deny every write. */
async function withSetupUndone(project: Project, options: ChangeOptions, plan: InstallPlan): Promise<InstallPlan> {
  const undo = await planSetup(project, { ...options, remove: true }).catch((error: unknown) => {
    // No agent runs a hook from settings that do not parse.
    if (error instanceof ContextsError && error.code === "invalid-settings") return undefined;
    throw error;
  });
  if (!undo?.result.changes.length) return plan;
  const { changes, backups, findings } = plan.result;
  return {
    result: {
      ...plan.result,
      changes: [...undo.result.changes, ...changes],
      backups: [...undo.result.backups, ...backups],
      findings: [...undo.result.findings, ...findings],
    },
    async carryOut() {
      await undo.carryOut();
      await plan.carryOut();
    },
  };
}

/** Removes our outputs, brings back what they replaced, and leaves the project's own text as it is today. */
export async function reset(options: ResetOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  return execute(project, options, async () => withSetupUndone(project, options, await planReset(project, options)));
}
