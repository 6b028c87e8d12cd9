import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import { type Backup, backupPath, type Change, recordChange, write } from "../disk/changes.js";
import { compare } from "../disk/compare.js";
import { formerOutputs } from "../disk/former.js";
import { indexStateOf } from "../disk/index-state.js";
import { type Disk, holdsText, inspect } from "../disk/inspect.js";
import { readJournal } from "../disk/journal.js";
import { readLocks } from "../disk/locks.js";
import { holderOf } from "../disk/outputs.js";
import { createOwnership } from "../disk/ownership.js";
import { findProject, type Project, readManifest } from "../disk/project.js";
import { LOCK_NAME, type Lock } from "../lock/lock.js";
import { editManifest } from "../manifest/edit.js";
import { localEdit } from "../manifest/edits.js";
import { EMPTY_MANIFEST, LOCAL, splitLocalFile } from "../manifest/manifest.js";
import { commentsIn } from "../manifest/yaml-data.js";
import { adoptedLayers } from "../resolve/adopt.js";
import { conversionChanges, withBackups } from "../resolve/convert.js";
import { findRenames } from "../resolve/renames.js";
import { keepText } from "./flow/keep.js";
import { type ChangeOptions, execute, NO_CHANGES, type Plan, toPlan } from "./flow/plan.js";
import { planSetup } from "./setup.js";

export interface ResetOptions extends ChangeOptions {
  /** Leave the installed text as plain files. */
  readonly keep?: boolean;
}

interface Part {
  readonly changes: Change[];
  readonly backups: Backup[];
}

function backUp(disk: Disk, path: string, from: string, content: Buffer | string): Part {
  const backup = backupPath(disk, path, from);
  return { changes: [write(disk, "keep", backup, { kind: "file", content })], backups: [{ path, backup }] };
}

/** Where an adopted layer has been deleted, the installed file may hold the last copy of its text. */
function rescueLayers(disk: Disk, lock: Lock): Part[] {
  return [...lock.targets].flatMap(([folder, { adopted = [], layers, sha256, lfSha256 }]) => {
    const lost = adopted.find(
      ({ kind, value }) =>
        kind === "layer" && disk.at(value).kind === "absent" && layers.some(({ path }) => path === value),
    );
    if (!lost || disk.folder(folder) !== "present") return [];
    const path = joinPath(folder, lost.names[0] as string);
    const holder = [holderOf(lock, folder).path, path].find((file) => holdsText(disk.at(file), { sha256, lfSha256 }));
    return holder ? backUp(disk, path, holder, disk.read(holder)) : [];
  });
}

/** Takes out what `add` puts in. What the repo offers to others stays, and comments that would go are backed up. */
async function resetManifest(project: Project, disk: Disk, locks: readonly Lock[]): Promise<Part> {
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

async function planReset(project: Project, options: ResetOptions): Promise<Plan> {
  const disk = inspect(project.root);
  const locks = await readLocks(project);
  const ground = {
    disk,
    checkout: project.checkout,
    sparse: (await indexStateOf(project, disk)).sparse,
    isChosen: () => false,
  };
  const sides = (await findRenames(ground, locks.sides)).locks.map((lock) => withBackups(disk, lock));
  const journal = readJournal(project, disk, locks.text);
  // A run that was killed before it wrote a lock has left only the journal.
  const replaced = sides.length > 0 ? sides : journal;
  const [first] = replaced;
  if (!first) return { result: { ...NO_CHANGES, applied: false }, carryOut: async () => {} };

  const isOurs = createOwnership(project, disk, [...sides, ...journal]);
  const parts = [await resetManifest(project, disk, replaced), ...(options.keep ? [] : rescueLayers(disk, first))];
  const [changes, backups] = [parts.flatMap((part) => part.changes), parts.flatMap((part) => part.backups)];
  const lockDeletion: Change[] = locks.text === undefined ? [] : [{ phase: "end", action: "delete", path: LOCK_NAME }];
  const targets = new Set(replaced.flatMap((lock) => [...lock.targets.keys()]));
  const leaving = await compare({ disk, wanted: [], former: formerOutputs(disk, { replaced, journal }), isOurs });
  const kept = options.keep ? keepText(disk, leaving) : { differences: leaving, changes: [] };
  return toPlan({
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
async function withSetupUndone(project: Project, options: ChangeOptions, plan: Plan): Promise<Plan> {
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
