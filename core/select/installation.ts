/** Which of a folder's instruction files come from a lock, and so are not own text. */
import { append, getOrAdd } from "../base/records.js";
import { projectLayers } from "../disk/local-layer.js";
import { wantedOf } from "../disk/wanted.js";
import type { Lock } from "../lock/lock.js";
import type { Installation, OwnTextLookup } from "./own-text.js";

/** The outputs that are whole files or links. A file that only holds a block of ours is the project's. */
function wholeOutputs(lock: Lock): readonly { readonly path: string; readonly target?: string }[] {
  return wantedOf(lock, "links");
}

function pathsByTarget(files: readonly { readonly path: string; readonly target?: string }[]): Map<string, string[]> {
  const paths = new Map<string, string[]>();
  for (const { target, path } of files) if (target !== undefined) append(paths, target, path);
  return paths;
}

/** Where `lock` is not installed yet, `replaced` are the locks whose files are still on disk. */
export function ownTextLookup(root: string, lock: Lock, replaced: readonly Lock[] = []): OwnTextLookup {
  const whole = pathsByTarget([lock, ...replaced].flatMap(wholeOutputs));
  const layers = pathsByTarget(projectLayers(root, lock));
  const known = new Map<string, Installation>();
  const describe = (folder: string): Installation => ({
    linkAs: lock.targets.get(folder)?.linkAs ?? [],
    whole: whole.get(folder) ?? [],
    layers: layers.get(folder) ?? [],
  });
  return { root, installationIn: (folder) => getOrAdd(known, folder, describe) };
}
