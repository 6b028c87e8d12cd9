/** What edits are traced with, and the source files that they go to. A folder is read itself, for its line endings. */

import fs from "node:fs";
import { join } from "node:path";
import { memoize } from "../../base/memoize.js";
import type { Session } from "../../base/session.js";
import type { LockedSource } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Difference } from "../../install/disk/compare.js";
import { type Disk, inspect } from "../../install/disk/inspect.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import type { SourceLoader } from "../../install/resolve/source-loader.js";
import { fetchUrlOf, sourceFolderOf } from "../../sources/open.js";
import { type Renderer, readExactly } from "./renderer.js";

export interface EditedOutput extends Difference {
  /** The path by which the user knows it. */
  readonly name: string;
}

export interface TraceContext {
  readonly session: Session;
  readonly state: ProjectState;
  readonly loader: SourceLoader;
  readonly renderer: Renderer;
  readonly originals: SourceFiles;
  /** The entries that hold text of the project's, and no edit of ours. */
  readonly ownTexts: ReadonlySet<string>;
}

export interface SourceFiles {
  /** The folder that holds a source's files, unless git does. */
  readonly diskOf: (source: string) => Promise<Disk | undefined>;
  /** Empty for a file that is not there yet. */
  readonly read: (source: string, path: string) => Promise<string>;
  readonly readBytes: (source: string, path: string) => Promise<Buffer>;
  readonly has: (source: string, path: string) => Promise<boolean>;
}

export function openSourceFiles({ project, disk, lock }: ProjectState, renderer: Renderer): SourceFiles {
  const diskOf = memoize(async (name) => {
    if (name === LOCAL) return disk;
    const source = lock.sources.get(name) as LockedSource;
    if (source.commit) return undefined;
    const folder = join(fetchUrlOf(project.root, source.request.url), sourceFolderOf(source.request, source));
    return inspect(fs.realpathSync.native(folder));
  });

  async function has(source: string, path: string): Promise<boolean> {
    const folder = await diskOf(source);
    return folder ? folder.at(path).kind === "file" : (await renderer.loadedSource(source)).snapshot.has(path);
  }

  async function readBytes(source: string, path: string): Promise<Buffer> {
    if (!(await has(source, path))) return Buffer.alloc(0);
    const [folder, { snapshot }] = await Promise.all([diskOf(source), renderer.loadedSource(source)]);
    await snapshot.load([path]);
    return folder ? folder.read(path) : readExactly(snapshot, path);
  }
  return { diskOf, read: async (source, path) => (await readBytes(source, path)).toString(), readBytes, has };
}
