/** Writes the files that authors go on to edit. They are not ours, so no lock or journal records them. */
import fs from "node:fs";
import type { ChangeSummary } from "../../schema/generated/output/changes.js";
import type { Session } from "../base/session.js";
import { apply } from "../install/disk/apply.js";
import { blockedPathError, write } from "../install/disk/changes.js";
import { type Disk, modeAt } from "../install/disk/inspect.js";
import { STAGE } from "../install/disk/layout.js";
import { execute } from "../install/pipeline/execute.js";
import { refuseSparseFiles } from "../sources/sparse.js";

export interface SaveOptions extends Session {
  /** Return the changes and make none. */
  readonly dryRun?: boolean;
}

export interface Saved {
  readonly applied: boolean;
  readonly changes: ChangeSummary[];
}

/** Replaces what is at these paths, so the caller leaves out what must stay. */
export async function saveFiles(
  disk: Disk,
  files: Iterable<[string, string | Buffer]>,
  options: SaveOptions,
  executables?: ReadonlySet<string>,
): Promise<Saved> {
  const changes = [...files].map(([path, content]) => {
    const found = disk.at(path);
    if (found.kind === "barred" || found.kind === "other") throw blockedPathError(disk, path);
    return write(disk, "content", path, {
      kind: "file",
      content,
      mode: modeAt(disk, path) ?? (executables?.has(path) ? 0o755 : undefined),
    });
  });
  const created = changes.map(({ path }) => path).filter((path) => disk.at(path).kind === "absent");
  if (created.length > 0) await refuseSparseFiles(disk.root, created);
  const result: Saved = {
    applied: !options.dryRun,
    changes: changes.map(({ action, path }) => ({ action, kind: "file", path })),
  };
  if (changes.length > 0 && !options.dryRun) {
    if (disk.folder(STAGE) === "barred") throw blockedPathError(disk, `${STAGE}/0`);
    fs.mkdirSync(disk.root, { recursive: true });
    const plan = { result, isEmpty: false, carryOut: () => apply(disk, { changes }) };
    await execute(
      { root: disk.root, cwd: disk.root, checkout: undefined },
      { onProgress: options.onProgress },
      async () => plan,
    );
  }
  return result;
}
